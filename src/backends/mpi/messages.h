/* Messages of any length, and the steps that all ranks of a group take together. */
#ifndef FB_BACKENDS_MPI_MESSAGES_H
#define FB_BACKENDS_MPI_MESSAGES_H

#include "backends/mpi/group.h"

typedef struct {
    size_t first, count;
} fb_slice;

/* The part of `count` items that falls to a rank. Parts differ by one item at most, and may be
 * empty. Rank 0's comes first, so it can work in place. */
fb_slice fb_mpi_slice(const fb_mpi_group *group, size_t rank, size_t count);

void fb_mpi_send(fb_mpi_group *group, size_t to, const void *bytes, size_t length);
void fb_mpi_receive(fb_mpi_group *group, size_t from, void *bytes, size_t length);
void fb_mpi_broadcast(fb_mpi_group *group, void *bytes, size_t length);

/* On rank 0 `items` holds all `count` items of `size` bytes; on the others, their slice. */
void fb_mpi_scatter(fb_mpi_group *group, void *items, size_t count, size_t size);
void fb_mpi_gather(fb_mpi_group *group, void *items, size_t count, size_t size);

/* A barrier at which each rank says how it fared. If any failed, all return a failure, and rank 0
 * gets the error of the lowest such rank. */
fb_status fb_mpi_agree(fb_mpi_group *group, fb_status status, fb_error *error);

#endif
