#include "core/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool redirect(const fb_process *process)
{
    return (!process->output || dup2(process->output, STDOUT_FILENO) >= 0) &&
           (!process->errors || dup2(process->errors, STDERR_FILENO) >= 0) &&
           (!process->no_input || dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0);
}

/* Returns only on failure. Between fork and exec, in a program with threads, only system calls are
 * safe. posix_spawn cannot ask for the death signal. */
static void become(const fb_process *process, pid_t parent)
{
    for (int number = 1; process->default_signals && number < NSIG; number++)
        signal(number, SIG_DFL);
    if (process->own_group) {
        setpgid(0, 0);
        signal(SIGTTOU, SIG_IGN); /* or writing to the terminal could stop it */
    }
    if (process->death_signal &&
        (prctl(PR_SET_PDEATHSIG, process->death_signal) != 0 || getppid() != parent))
        return;
    if (redirect(process) && (!process->directory || chdir(process->directory) == 0))
        execvp(process->path ? process->path : process->arguments[0],
               (char *const *)process->arguments);
}

int fb_process_start(const fb_process *process, pid_t *child)
{
    /* It closes on exec, or else brings the child's errno. */
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return errno;
    const pid_t parent = getpid(), forked = fork();
    if (forked == 0) {
        become(process, parent);
        const int cause = errno;
        _exit(write(failure[1], &cause, sizeof cause) < 0 ? 126 : 127);
    }
    int cause = forked < 0 ? errno : 0;
    close(failure[1]);
    if (forked > 0 && TEMP_FAILURE_RETRY(read(failure[0], &cause, sizeof cause)) > 0)
        fb_process_wait(forked);
    close(failure[0]);
    *child = cause ? 0 : forked;
    return cause;
}

int fb_process_wait(pid_t child)
{
    int wait_status = -1;
    TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0));
    return wait_status;
}

int fb_process_capture(fb_process process, fb_text *output, int *wait_status)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    process.output = ends[1];
    if (process.errors == FB_WITH_OUTPUT)
        process.errors = ends[1];
    pid_t child = 0;
    const int cause = fb_process_start(&process, &child);
    close(ends[1]);
    char piece[4096];
    for (ssize_t length; (length = TEMP_FAILURE_RETRY(read(ends[0], piece, sizeof piece))) > 0;)
        fb_text_append(output, piece, (size_t)length);
    close(ends[0]);
    if (!cause)
        *wait_status = fb_process_wait(child);
    return cause;
}
