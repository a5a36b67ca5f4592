/* The group of all ranks that mpirun started. Only forestbench-mpi links this. */
#ifndef FB_BACKENDS_MPI_WORLD_H
#define FB_BACKENDS_MPI_WORLD_H

#include "backends/mpi/group.h"

/* Starts MPI, and gives this rank its share of its node: a GPU, and a default thread count. */
fb_mpi_group *fb_world_join(void);
void fb_world_leave(void);

#endif
