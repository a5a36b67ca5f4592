/* The two programs that start ranks: the MPI library's launcher, and forestbench-mpi. */
#ifndef FB_LAUNCH_PROGRAMS_H
#define FB_LAUNCH_PROGRAMS_H

#include "core/error.h"

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char mpirun[PATH_MAX], ranks[PATH_MAX];
} fb_launch_programs;

/* The launcher is $FORESTBENCH_MPIRUN, or else mpirun. FB_UNAVAILABLE if either is missing. */
fb_status fb_launch_find(fb_launch_programs *found, fb_error *error);

/* Whether the launcher is MPICH's Hydra, which MVAPICH and Intel MPI use too. Any other is taken
 * for Open MPI's. */
bool fb_launch_is_hydra(const char *mpirun);

#endif
