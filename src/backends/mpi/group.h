/* A group of ranks. Rank 0 runs the program and gives requests; the others serve it, and get all
 * their data in messages. Messages cannot fail: the loss of a rank ends the whole group. */
#ifndef FB_BACKENDS_MPI_GROUP_H
#define FB_BACKENDS_MPI_GROUP_H

#include "index/index.h"

/* What carries the messages. None is empty, or longer than `piece_bytes`. */
struct fb_mpi_group {
    size_t rank, size;
    size_t piece_bytes;
    uint64_t scans_opened;
    void (*send)(fb_mpi_group *group, size_t to, const void *bytes, size_t length);
    /* Sleeps while there is nothing to receive. */
    void (*receive)(fb_mpi_group *group, size_t from, void *bytes, size_t length);
    /* From rank 0. May spin, so it suits ranks that have just agreed. */
    void (*broadcast)(fb_mpi_group *group, void *bytes, size_t length);
};

/* For rank 0, before a timed span: a barrier that wakes the other ranks and, with `gpu`, has each
 * start its GPU. Does nothing for a NULL group. */
fb_status fb_mpi_group_start(fb_mpi_group *group, bool gpu, fb_error *error);

/* For rank 0: lets the other ranks return from fb_mpi_group_serve. */
void fb_mpi_group_dismiss(fb_mpi_group *group);

/* For the other ranks. Rank 0 may open scans on any of `backends`, which ends in NULL. */
void fb_mpi_group_serve(fb_mpi_group *group, const fb_scan_backend *const *backends);

/* What fb_scan_open does when options->group is set: every rank opens `backend`, on a copy of the
 * rows or on its shard of them. A sharded scan answers only `nearest` and `graph`. */
fb_status fb_mpi_group_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                                 const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                                 fb_error *error);

#endif
