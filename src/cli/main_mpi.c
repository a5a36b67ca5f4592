/* forestbench-mpi, which mpirun starts: rank 0 is the whole program, and the others serve it. */
#include "backends/backends.h"
#include "backends/mpi/messages.h"
#include "backends/mpi/world.h"
#include "cli/cli.h"
#include "launch/order.h"

#include <stdio.h>
#include <stdlib.h>

/* Ranks exchange plain structures, so nodes with a stale copy of the program must not take part. */
static fb_status check_version(fb_mpi_group *group, fb_error *error)
{
    char leaders[32] = FB_VERSION;
    fb_mpi_broadcast(group, leaders, sizeof leaders);
    if (strcmp(leaders, FB_VERSION) == 0)
        return FB_OK;
    return FB_FAIL(error, FB_FAILED,
                   "its node has forestbench " FB_VERSION ", but rank 0 has %s; install the same "
                   "version on all nodes",
                   leaders);
}

static void serve(fb_mpi_group *group)
{
    setenv("CUDA_MODULE_LOADING", "EAGER", 0); /* as fb_cli_main does */
    fb_mpi_group_serve(group, fb_backends);
}

static int lead(int argc, char **argv, fb_mpi_group *group)
{
    const fb_launch_order order = fb_launch_order_take(&argc, &argv);
    const int refusal = fb_launch_order_refusal(&order, group->size);
    if (refusal)
        return refusal;
    const int status = fb_cli_main(argc, argv, group);
    return fb_launch_order_report(&order, status) ? FB_EXIT_DONE : status;
}

int main(int argc, char **argv)
{
    fb_mpi_group *group = fb_world_join();
    fb_error error = {0};
    int status = FB_EXIT_DONE;
    if (fb_mpi_agree(group, check_version(group, &error), &error) != FB_OK) {
        if (group->rank == 0) {
            fprintf(stderr, "forestbench: %s\n", error.message);
            status = FB_EXIT_FAILED;
        }
    } else if (group->rank == 0) {
        status = lead(argc, argv, group);
        fb_mpi_group_dismiss(group);
    } else {
        serve(group);
    }
    fb_world_leave();
    return status;
}
