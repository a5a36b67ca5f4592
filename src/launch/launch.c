#include "launch/launch.h"

#include "core/process.h"
#include "launch/order.h"
#include "launch/programs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* The most words that mpirun_args can hold, and a bound on those that we add. */
enum { SITE_WORDS = sizeof((fb_params){0}.mpirun_args) / 2, OWN_WORDS = 32 };

bool fb_launch_wanted(const fb_params *params)
{
    return params->ranks > 1 || params->force_mpi;
}

bool fb_launch_under_slurm(void)
{
    return getenv("SLURM_JOB_ID") || getenv("SLURM_JOBID");
}

fb_status fb_launch_check(fb_error *error)
{
    fb_launch_programs found;
    return fb_launch_find(&found, error);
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

/* Open MPI takes a choice as an option, a qualifier of --map-by, an MCA parameter or a variable. */
static bool site_mentions(const char *const *site, const char *const *marks)
{
    for (; *marks; marks++) {
        for (const char *const *word = site; *word; word++) {
            if (strcasestr(*word, *marks))
                return true;
        }
        for (char **variable = environ; *variable; variable++) {
            if ((strncmp(*variable, "OMPI_MCA_", 9) == 0 ||
                 strncmp(*variable, "PRTE_MCA_", 9) == 0) &&
                strcasestr(*variable, *marks))
                return true;
        }
    }
    return false;
}

#define MENTIONS(site, ...) site_mentions((site), (const char *const[]){__VA_ARGS__, NULL})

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

/* Our defaults give way to the site's choices, since Open MPI refuses the two together. */
static void add_open_mpi_options(command *line, const fb_params *params, const char *const *site)
{
    if (geteuid() == 0 && !MENTIONS(site, "-allow-run-as-root"))
        ADD(line, "--allow-run-as-root");
    if (!MENTIONS(site, "oversubscribe"))
        ADD(line, "--oversubscribe");
    /* Left to itself, mpirun binds each of two ranks to one core, whatever its threads. */
    if (!MENTIONS(site, "-bind-to", "binding_policy", ":pe=", ",pe=", "pe-list", "-cpus-per-",
                  "-cpu-set", "-cpu-list", "rankfile"))
        ADD(line, "--bind-to", "none");
    if (*params->hostfile)
        ADD(line, "--hostfile", params->hostfile);
}

static void add_ranks(command *line, const char *program, uint64_t count, const char *status_pipe)
{
    char ranks[24];
    snprintf(ranks, sizeof ranks, "%" PRIu64, count);
    struct utsname machine;
    const char *home = uname(&machine) == 0 && *machine.nodename ? machine.nodename : "-";
    ADD(line, "-n", ranks, program, FB_LAUNCH_FLAG, ranks, home, status_pipe);
}

static fb_status prepare(fb_launch *launch, const fb_params *params, const char *const *arguments,
                         const char *status_pipe, fb_error *error)
{
    *launch = (fb_launch){0};
    fb_launch_programs found;
    FB_TRY(fb_launch_find(&found, error));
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
        /* mpirun reaches other nodes as a step of the job, which must not wait for another step,
         * such as the shell of `srun --pty`. */
        if (fb_launch_under_slurm())
            ADD(&line, "env", "SLURM_OVERLAP=1");
        ADD(&line, found.mpirun);
        if (!fb_launch_is_hydra(found.mpirun))
            add_open_mpi_options(&line, params, site);
        else if (*params->hostfile)
            ADD(&line, "-f", params->hostfile);
        add_words(&line, site);
        add_ranks(&line, found.ranks, params->ranks, status_pipe);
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
    return prepare(launch, params, arguments, "-", error);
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
    if (code == FB_LAUNCH_MISCOUNTED)
        return FB_FAIL(
            error, FB_FAILED,
            "the MPI world does not have the number of ranks that was asked for; mpirun "
            "must belong to the MPI library that forestbench was built with, Open MPI or "
            "MPICH (load its module, or set FORESTBENCH_MPIRUN), and mpirun_args must "
            "not set the number");
    /* Open MPI passes on a rank's fatal signal as a shell would. */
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
