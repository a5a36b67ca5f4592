/* The team of all ranks that mpirun started. Only forestbench-mpi links this. */
#ifndef FB_TEAM_WORLD_H
#define FB_TEAM_WORLD_H

#include "team/team.h"

/* Starts MPI, and gives this rank its share of its node: a GPU, and a default thread count. */
fb_team *fb_world_join(void);
void fb_world_leave(void);

#endif
