/* Starting ranks. The main program never links MPI: it runs `mpirun ... forestbench-mpi ARGUMENTS`,
 * in which rank 0 is the same program with a group, on this machine and in this directory, and
 * the other ranks serve it. mpirun relays rank 0's standard input, output and error, and passes
 * on the environment but no other open file. */
#ifndef FB_LAUNCH_LAUNCH_H
#define FB_LAUNCH_LAUNCH_H

#include "core/memory.h"
#include "methods/params.h"

/* Whether these parameters ask for ranks under mpirun. */
bool fb_launch_wanted(const fb_params *params);

/* Whether this is a Slurm job. There a group of ranks holds its nodes even while it is idle, and up
 * to Slurm 23.02 the next group waits for them. */
bool fb_launch_under_slurm(void);

/* FB_UNAVAILABLE, with the reason, if ranks cannot be started here. */
fb_status fb_launch_check(fb_error *error);

typedef struct {
    const char **argv;
    fb_arena arena;
} fb_launch;

/* The command that runs `arguments` (NULL-terminated, without a program name) on rank 0 of
 * params->ranks. Only the parameters of FB_PARAMS_RANKS shape it. FB_INVALID for an unreadable
 * hostfile or unbalanced quotes in mpirun_args. On failure there is nothing to free.
 *
 * To stop the ranks, send mpirun SIGTERM, on which it cleans up; they die with it in any case.
 * When a rank dies, mpirun ends the others and exits. */
fb_status fb_launch_prepare(fb_launch *launch, const fb_params *params,
                            const char *const *arguments, fb_error *error);
void fb_launch_free(fb_launch *launch);

/* Says why mpirun ended before its work was done, from its waitpid status. Returns FB_FAILED. */
fb_status fb_launch_explain(int wait_status, fb_error *error);

/* Prepares, runs and waits. FB_OK means that rank 0 finished, with `exit_status`. */
fb_status fb_launch_run(const fb_params *params, const char *const *arguments, int *exit_status,
                        fb_error *error);

#endif
