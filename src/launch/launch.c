#include "launch/launch.h"

#include "core/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANK_PROGRAM "forestbench-mpi"

/* Names the pipe for rank 0's exit status. Through mpirun, a refusal of bad input would look
 * like a crash, and be reported as one. */
#define STATUS_PIPE "FORESTBENCH_STATUS_PIPE"

/* Holds the name of the machine that started the ranks. */
#define HOME_NODE "FORESTBENCH_HOME_NODE"

/* The most words that mpirun_args can hold, and a bound on those that we add. */
enum { SITE_WORDS = sizeof((fb_params){0}.mpirun_args) / 2, OWN_WORDS = 32 };

typedef struct {
    char mpirun[PATH_MAX], ranks[PATH_MAX];
} programs;

static bool is_program(char *path, const char *folder, size_t length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool find_mpirun(char *path)
{
    const char *folder = getenv("PATH");
    while (folder && *folder) {
        const size_t length = strcspn(folder, ":");
        if (length > 0 && is_program(path, folder, length, "mpirun"))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

/* Beside this program in a build tree, or in libexec once installed. */
static bool find_rank_program(char *path)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return false;
    const size_t length = (size_t)(strrchr(self, '/') - self);
    return is_program(path, self, length, RANK_PROGRAM) ||
           is_program(path, self, length, FB_LIBEXEC_FROM_BIN "/" RANK_PROGRAM);
}

static fb_status find_programs(programs *found, fb_error *error)
{
    if (!find_rank_program(found->ranks))
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "built without MPI (there is no " RANK_PROGRAM "); install Open MPI "
                       "(libopenmpi-dev and openmpi-bin) and build again");
    if (!find_mpirun(found->mpirun))
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "mpirun is not on the PATH; install Open MPI (openmpi-bin) or load its "
                       "module");
    return FB_OK;
}

bool fb_launch_wanted(const fb_params *params)
{
    return params->ranks > 1 || params->force_mpi;
}

fb_status fb_launch_check(fb_error *error)
{
    programs found;
    return find_programs(&found, error);
}

/* Splits `text` in place at spaces outside quotes, and drops the quotes. Nothing is expanded. */
static fb_status split_words(char *text, const char **words, fb_error *error)
{
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return FB_OK;
        char *end = text;
        char quote = 0;
        *words++ = text;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else
                *end++ = *text;
        }
        if (quote)
            return FB_FAIL(error, FB_INVALID, "mpirun_args has a %c that is never closed", quote);
        text += *text != 0;
        *end = 0;
    }
}

/* mpirun takes its options after one dash or two. */
static bool has_option(const char *const *words, const char *name)
{
    for (; *words; words++) {
        if (**words == '-' && strcmp(*words + strspn(*words, "-"), name) == 0)
            return true;
    }
    return false;
}

typedef struct {
    fb_launch *launch;
    size_t count;
} command;

static void add_words(command *line, const char *const *words)
{
    for (; *words; words++)
        line->launch->argv[line->count++] = fb_arena_string(&line->launch->arena, *words);
}

#define ADD(line, ...) add_words((line), (const char *const[]){__VA_ARGS__, NULL})

static void add_variable(command *line, const char *name, const char *value)
{
    char setting[256];
    snprintf(setting, sizeof setting, "%s=%s", name, value);
    ADD(line, "-x", setting);
}

static void add_options(command *line, const fb_params *params, const char *const *site)
{
    if (geteuid() == 0)
        ADD(line, "--allow-run-as-root");
    if (!has_option(site, "nooversubscribe"))
        ADD(line, "--oversubscribe");
    /* Left to itself, mpirun binds each of two ranks to one core, whatever its threads. */
    if (!has_option(site, "bind-to"))
        ADD(line, "--bind-to", "none");
    if (*params->hostfile)
        ADD(line, "--hostfile", params->hostfile);
    add_words(line, site);
    struct utsname machine;
    if (uname(&machine) == 0)
        add_variable(line, HOME_NODE, machine.nodename);
    char ranks[24];
    snprintf(ranks, sizeof ranks, "%" PRIu64, params->ranks);
    ADD(line, "-n", ranks);
}

static fb_status prepare(fb_launch *launch, const fb_params *params, const char *const *arguments,
                         const char *status_pipe, fb_error *error)
{
    *launch = (fb_launch){0};
    programs found;
    FB_TRY(find_programs(&found, error));
    if (*params->hostfile && access(params->hostfile, R_OK) != 0)
        return FB_FAIL(error, FB_INVALID, "cannot read the hostfile %s: %s", params->hostfile,
                       strerror(errno));
    char site_text[sizeof params->mpirun_args];
    const char *site[SITE_WORDS + 1] = {0};
    memcpy(site_text, params->mpirun_args, sizeof site_text);
    FB_TRY(split_words(site_text, site, error));

    size_t count = 0;
    for (; arguments[count]; count++) {
        if (strcmp(arguments[count], ":") == 0)
            return FB_FAIL(error, FB_INVALID, "mpirun cannot pass on the argument ':'; write ./:");
    }
    launch->argv = fb_arena_zero(&launch->arena, OWN_WORDS + SITE_WORDS + count, sizeof(char *));
    if (launch->argv) {
        command line = {launch, 0};
        ADD(&line, found.mpirun);
        add_options(&line, params, site);
        add_variable(&line, STATUS_PIPE, status_pipe);
        ADD(&line, found.ranks);
        add_words(&line, arguments);
    }
    if (launch->argv && !launch->arena.failed)
        return FB_OK;
    fb_launch_free(launch);
    return FB_OUT_OF_MEMORY(error);
}

fb_status fb_launch_prepare(fb_launch *launch, const fb_params *params,
                            const char *const *arguments, fb_error *error)
{
    return prepare(launch, params, arguments, "", error);
}

void fb_launch_free(fb_launch *launch)
{
    fb_arena_free(&launch->arena);
    launch->argv = NULL;
}

fb_status fb_launch_explain(int wait_status, fb_error *error)
{
    if (WIFSIGNALED(wait_status))
        return FB_FAIL(error, FB_FAILED, "mpirun died of signal %d (%s), and its ranks with it",
                       WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    const int code = WEXITSTATUS(wait_status);
    if (code == FB_LAUNCH_MISPLACED)
        return FB_FAIL(error, FB_FAILED,
                       "rank 0 reads the data, so it must run on this machine, but mpirun put it "
                       "on another; list this machine in the hostfile");
    /* mpirun passes on a rank's fatal signal as a shell would. */
    const int signal_number = code - 128;
    if (signal_number > 0 && signal_number < SIGRTMIN)
        return FB_FAIL(error, FB_FAILED,
                       "an MPI rank died of signal %d (%s), so the others were stopped%s",
                       signal_number, strsignal(signal_number),
                       signal_number == SIGKILL ? "; its node may have run out of memory" : "");
    return FB_FAIL(error, FB_FAILED,
                   "an MPI rank was lost or could not be started (mpirun ended with status %d, "
                   "and says why on standard error)",
                   code);
}

static fb_status run_and_wait(const fb_launch *launch, int status_pipe, int *exit_status,
                              fb_error *error)
{
    pid_t child;
    const int cause =
        fb_process_start(&(fb_process){.arguments = launch->argv, .death_signal = SIGTERM}, &child);
    if (cause)
        return FB_FAIL(error, FB_FAILED, "cannot start mpirun: %s", strerror(cause));
    const int wait_status = fb_process_wait(child);
    if (read(status_pipe, exit_status, sizeof *exit_status) == sizeof *exit_status)
        return FB_OK;
    *exit_status = 0;
    return wait_status == 0 ? FB_OK : fb_launch_explain(wait_status, error);
}

fb_status fb_launch_run(const fb_params *params, const char *const *arguments, int *exit_status,
                        fb_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return FB_FAIL(error, FB_FAILED, "cannot make a pipe: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)getpid(), ends[1]);
    fb_launch launch;
    fb_status status = prepare(&launch, params, arguments, path, error);
    if (status == FB_OK)
        status = run_and_wait(&launch, ends[0], exit_status, error);
    fb_launch_free(&launch);
    close(ends[0]);
    close(ends[1]);
    return status;
}

bool fb_launch_misplaced(void)
{
    const char *home = getenv(HOME_NODE);
    struct utsname machine;
    return home && uname(&machine) == 0 && strcmp(home, machine.nodename) != 0;
}

bool fb_launch_report(int exit_status)
{
    const char *path = getenv(STATUS_PIPE);
    const int end = path ? open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (end < 0)
        return false;
    const bool sent = write(end, &exit_status, sizeof exit_status) == sizeof exit_status;
    close(end);
    return sent;
}
