/* forestbench-mpi, which mpirun starts: rank 0 is the whole program, and the others serve it. */
#include "backends/gpu/gpu.h"
#include "backends/mpi/messages.h"
#include "backends/mpi/world.h"
#include "cli/cli.h"
#include "launch/launch.h"
#include "learners/neighbors/loop.h"

#include <stdio.h>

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
    const fb_scan_backend *const backends[] = {
        &fb_knn_loop, &fb_scan_plain, &fb_scan_cpu, fb_gpu() ? fb_gpu()->scan : NULL, NULL,
    };
    fb_mpi_group_serve(group, backends);
}

static int lead(int argc, char **argv, fb_mpi_group *group)
{
    if (fb_launch_misplaced())
        return FB_LAUNCH_MISPLACED;
    const int status = fb_cli_main(argc, argv, group);
    return fb_launch_report(status) ? FB_EXIT_DONE : status;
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
