/* What the program that starts ranks tells them, in the first arguments of forestbench-mpi, and how
 * they answer. Arguments reach every node alike under any launcher, and variables do not. */
#ifndef FB_LAUNCH_ORDER_H
#define FB_LAUNCH_ORDER_H

#include <stdbool.h>
#include <stddef.h>

/* Followed by the members below. A word that says nothing is "-". */
#define FB_LAUNCH_FLAG "--launched"

typedef struct {
    size_t ranks;     /* 0 if mpirun was run by hand */
    const char *home; /* the name of the machine that started the ranks */
    /* The path of a pipe for rank 0's exit status. Through mpirun, a refusal of bad input would
     * look like a crash, and be reported as one. */
    const char *status_pipe;
} fb_launch_order;

/* Takes the order out of the arguments. */
fb_launch_order fb_launch_order_take(int *argc, char ***argv);

/* The ranks' exit statuses when they cannot serve: rank 0 is on another machine than the one that
 * started it, or their number is not the one that was asked for. */
enum { FB_LAUNCH_MISPLACED = 78, FB_LAUNCH_MISCOUNTED = 79 };

/* For rank 0 of `ranks`: 0, or one of those statuses. */
int fb_launch_order_refusal(const fb_launch_order *order, size_t ranks);

/* For rank 0: hands its exit status to the fb_launch_run that started it. False if none did. */
bool fb_launch_order_report(const fb_launch_order *order, int exit_status);

#endif
