/* The only file that calls MPI. Its errors are left fatal: mpirun then ends every rank. */
#include "backends/mpi/world.h"

#include "core/clock.h"
#include "core/memory.h"

#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

/* MPI counts in `int`. */
enum { PIECE_BYTES = 1 << 30, TAG = 0 };

static void world_send(fb_mpi_group *group, size_t to, const void *bytes, size_t length)
{
    (void)group;
    MPI_Send(bytes, (int)length, MPI_BYTE, (int)to, TAG, MPI_COMM_WORLD);
}

/* MPI_Recv spins, and would take a core from whatever else is being timed. Naps of a small part
 * of the time already waited add as little to any wait, and leave an idle rank asleep. */
static void await_message(int from)
{
    const double busy_s = 200e-6, nap_share = 0.01, longest_nap_s = 0.05;
    const double start = fb_now();
    for (;;) {
        /* A probe that fails also fetches what has arrived, which only the next one sees. */
        int arrived = 0;
        for (int probe = 0; probe < 2 && !arrived; probe++)
            MPI_Iprobe(from, TAG, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        if (arrived)
            return;
        const double waited = fb_now() - start;
        if (waited > busy_s) {
            const double nap_s = fmin(waited * nap_share, longest_nap_s);
            nanosleep(&(struct timespec){.tv_nsec = (long)(nap_s * 1e9)}, NULL);
        }
    }
}

static void world_receive(fb_mpi_group *group, size_t from, void *bytes, size_t length)
{
    (void)group;
    await_message((int)from);
    MPI_Recv(bytes, (int)length, MPI_BYTE, (int)from, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void world_broadcast(fb_mpi_group *group, void *bytes, size_t length)
{
    (void)group;
    MPI_Bcast(bytes, (int)length, MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* The cores that any rank on the node may use, divided evenly. */
static size_t fair_threads(MPI_Comm node)
{
    int ranks;
    MPI_Comm_size(node, &ranks);
    cpu_set_t own, all;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, node);
    return fb_max_size(1, fb_min_size((size_t)CPU_COUNT(&own), (size_t)(CPU_COUNT(&all) / ranks)));
}

static void share_node(fb_mpi_group *world)
{
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int local_rank;
    MPI_Comm_rank(node, &local_rank);
    world->local_rank = (size_t)local_rank;
    const size_t threads = fair_threads(node);
    if (!getenv("OMP_NUM_THREADS"))
        world->cores = (int)threads;
    MPI_Comm_free(&node);
}

fb_mpi_group *fb_world_join(void)
{
    /* Even a launcher that is killed outright leaves no rank behind. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int threading, rank, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    static fb_mpi_group world = {.piece_bytes = PIECE_BYTES,
                                 .send = world_send,
                                 .receive = world_receive,
                                 .broadcast = world_broadcast};
    share_node(&world);
    world.rank = (size_t)rank;
    world.size = (size_t)size;
    return &world;
}

void fb_world_leave(void)
{
    MPI_Finalize();
}
