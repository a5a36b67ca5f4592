/* Starting other programs. No shell is involved. */
#ifndef FB_CORE_PROCESS_H
#define FB_CORE_PROCESS_H

#include "core/text.h"

#include <sys/types.h>

/* What is left at zero is inherited from this process. */
typedef struct {
    const char *const *arguments; /* from the program's name to a NULL */
    const char *path;             /* by default arguments[0], looked up on the PATH */
    const char *directory;
    int output, errors;   /* descriptors for its standard output and standard error */
    bool no_input;        /* its standard input is empty */
    bool own_group;       /* Ctrl-C does not reach it, and kill(-child) reaches all it starts */
    bool default_signals; /* it does not ignore the signals that this process ignores */
    int death_signal;     /* sent to it when the calling thread ends, however that happens */
} fb_process;

/* Returns 0 once the program runs, or else the errno that says why it does not. */
int fb_process_start(const fb_process *process, pid_t *child);

/* Returns the child's wait status, or -1 if that is lost. */
int fb_process_wait(pid_t child);

/* Starts the program, appends its standard output to `output`, and waits for it. Its standard
 * error is appended too if `errors` is FB_WITH_OUTPUT. Returns as fb_process_start does. */
int fb_process_capture(fb_process process, fb_text *output, int *wait_status);
enum { FB_WITH_OUTPUT = -1 };

#endif
