/* A group of ranks. Rank 0 runs the program and gives requests; the others serve it, and get all
 * their data in messages. Messages cannot fail: the loss of a rank ends the whole group. */
#ifndef FB_BACKENDS_MPI_GROUP_H
#define FB_BACKENDS_MPI_GROUP_H

#include "index/backend.h"

/* What carries the messages. None is empty, or longer than `piece_bytes`. */
struct fb_mpi_group {
    size_t rank, size;
    size_t piece_bytes;
    size_t local_rank; /* among the ranks of its machine */
    int cores;         /* its share of that machine; 0 for all */
    uint64_t objects_built;
    void (*send)(fb_mpi_group *group, size_t to, const void *bytes, size_t length);
    /* Sleeps while there is nothing to receive. */
    void (*receive)(fb_mpi_group *group, size_t from, void *bytes, size_t length);
    /* From rank 0. May spin, so it suits ranks that have just agreed. */
    void (*broadcast)(fb_mpi_group *group, void *bytes, size_t length);
};

/* The context of a process whose group may be NULL. */
static inline fb_context fb_mpi_context(fb_mpi_group *group)
{
    if (!group)
        return (fb_context){0};
    return (fb_context){.group = group, .gpu_slot = group->local_rank, .cores = group->cores};
}

/* For rank 0, before a timed span: a barrier that wakes the other ranks and, with `gpu`, has each
 * start its GPU. Does nothing for a context without a group. */
fb_status fb_mpi_group_start(fb_context *context, bool gpu, fb_error *error);

/* For rank 0: lets the other ranks return from fb_mpi_group_serve. */
void fb_mpi_group_dismiss(fb_mpi_group *group);

/* For the other ranks. Rank 0 may build indexes on any of `backends`, which ends in NULL. */
void fb_mpi_group_serve(fb_mpi_group *group, const fb_backend *const *backends);

/* What fb_index_build does for a context with a group: every rank indexes a copy of the rows, or
 * its shard of them. A sharded index answers only `nearest` and `graph`. Only that context may
 * query the result. */
fb_status fb_mpi_index_build(const fb_backend *backend, fb_matrix rows,
                             const fb_index_options *options, fb_index **index, fb_context *context,
                             fb_error *error);

#endif
