/* Exact merging of the neighbour lists that several ranks hold for the same queries. */
#ifndef FB_BACKENDS_MPI_MERGE_H
#define FB_BACKENDS_MPI_MERGE_H

#include "backends/mpi/group.h"

/* Every rank brings `count` sorted lists of k entries. Rank 0's become the k least distinct
 * entries of all ranks' lists; the others' are spoiled. */
fb_status fb_mpi_merge(fb_mpi_group *group, fb_neighbor *lists, size_t count, size_t k,
                       fb_error *error);

#endif
