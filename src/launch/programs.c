#include "launch/programs.h"

#include "core/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RANK_PROGRAM "forestbench-mpi"

static bool is_program(char *path, const char *folder, size_t length, const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool find_on_path(const char *name, char *path)
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && access(path, X_OK) == 0;
    const char *folder = getenv("PATH");
    while (folder && *folder) {
        const size_t length = strcspn(folder, ":");
        if (length > 0 && is_program(path, folder, length, name))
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

fb_status fb_launch_find(fb_launch_programs *found, fb_error *error)
{
    if (!find_rank_program(found->ranks))
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "built without MPI (there is no " RANK_PROGRAM "); install Open MPI "
                       "(libopenmpi-dev and openmpi-bin) and build again");
    const char *named = getenv("FORESTBENCH_MPIRUN");
    if (find_on_path(named && *named ? named : "mpirun", found->mpirun))
        return FB_OK;
    if (named && *named)
        return FB_FAIL(error, FB_UNAVAILABLE, "FORESTBENCH_MPIRUN names '%s', which is no program",
                       named);
    return FB_FAIL(error, FB_UNAVAILABLE,
                   "mpirun is not on the PATH; install Open MPI (openmpi-bin) or load its module");
}

bool fb_launch_is_hydra(const char *mpirun)
{
    const fb_process process = {.arguments = (const char *const[]){mpirun, "--version", NULL},
                                .errors = FB_WITH_OUTPUT,
                                .no_input = true};
    fb_text said = {0};
    fb_process_capture(process, &said, &(int){0});
    const char *text = fb_text_string(&said);
    const bool hydra = strstr(text, "HYDRA") || strstr(text, "Intel(R) MPI");
    fb_text_free(&said);
    return hydra;
}
