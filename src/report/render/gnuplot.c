#include "report/render/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int start(const char *folder, const char *script, int messages, pid_t *child)
{
    char *const arguments[] = {"gnuplot", "--default-settings", (char *)script, NULL};
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause)
        return cause;
    if (posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
        posix_spawn_file_actions_adddup2(&actions, messages, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO) ||
        posix_spawn_file_actions_addchdir_np(&actions, folder))
        cause = ENOMEM;
    else
        cause = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Reads to the end, and closes `descriptor`. */
static void read_last_line(int descriptor, char *last, size_t size)
{
    FILE *stream = fdopen(descriptor, "r");
    if (!stream) {
        close(descriptor);
        return;
    }
    char line[256];
    while (fgets(line, sizeof line, stream)) {
        const int length = (int)strcspn(line, "\n");
        if (length > 0)
            snprintf(last, size, "%.*s", length, line);
    }
    fclose(stream);
}

fb_status fb_gnuplot_run(const char *folder, const char *script, fb_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FB_FAIL(error, FB_IO, "cannot start gnuplot: %s", strerror(errno));
    pid_t child;
    const int cause = start(folder, script, ends[1], &child);
    close(ends[1]);
    char message[256] = "no message";
    read_last_line(ends[0], message, sizeof message);
    if (cause)
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "no figures were drawn, because gnuplot cannot be started (%s); install it "
                       "(the package gnuplot-nox)",
                       cause == ENOENT ? "it is missing" : strerror(cause));
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status != 0)
        return FB_FAIL(error, FB_IO, "gnuplot could not draw %s/%s: %s", folder, script, message);
    return FB_OK;
}
