#include "core/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

fb_status fb_file_read(const char *path, size_t limit, fb_text *contents, fb_error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FB_FAIL(error, FB_INVALID, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 16];
    size_t total = 0, length;
    while (total <= limit && (length = fread(block, 1, sizeof block, stream)) > 0) {
        fb_text_append(contents, block, length);
        total += length;
    }
    const int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause)
        return FB_FAIL(error, FB_INVALID, "cannot read %s: %s", path, strerror(cause));
    if (total > limit)
        return FB_FAIL(error, FB_INVALID, "%s is longer than the limit of %zu bytes", path, limit);
    return contents->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

/* Under a name that no other thread has, nor a process with the same number in another container.
 */
static void create_temporary(fb_output *output)
{
    static atomic_uint serial;
    do {
        char *name;
        if (asprintf(&name, "%s.%ld-%u.part", output->path, (long)getpid(), serial++) < 0)
            return;
        output->stream = fopen(name, "wbxe");
        if (output->stream)
            output->temporary = name;
        else
            free(name);
    } while (!output->stream && errno == EEXIST);
}

fb_status fb_output_open(fb_output *output, const char *path, fb_error *error)
{
    *output = (fb_output){0};
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    const bool direct = exists && !S_ISREG(info.st_mode);
    /* Renaming onto a symbolic link would replace the link and leave its target stale. */
    output->path = exists && !direct ? realpath(path, NULL) : strdup(path);
    if (output->path && direct) {
        output->stream = fopen(path, "wbe");
    } else if (output->path) {
        create_temporary(output);
        /* A private file stays private. Some file systems have no modes, so this may fail. */
        if (output->stream && exists)
            (void)fchmod(fileno(output->stream), info.st_mode & ACCESSPERMS);
    }
    if (output->stream)
        return FB_OK;
    fb_error_set(error, FB_IO, "cannot write %s: %s", path, strerror(errno));
    fb_output_discard(output);
    return FB_IO;
}

fb_status fb_output_commit(fb_output *output, fb_error *error)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream) &&
                   (!output->temporary || fsync(fileno(output->stream)) == 0);
    int cause = errno;
    const bool closed = fclose(output->stream) == 0;
    output->stream = NULL;
    if (written && (!closed || (output->temporary && rename(output->temporary, output->path)))) {
        written = false;
        cause = errno;
    }
    if (!written)
        fb_error_set(error, FB_IO, "cannot write %s: %s", output->path, strerror(cause));
    fb_output_discard(output);
    return written ? FB_OK : FB_IO;
}

void fb_output_discard(fb_output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (fb_output){0};
}

fb_status fb_file_write(const char *path, const void *bytes, size_t length, fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    if (length)
        fwrite(bytes, 1, length, output.stream);
    return fb_output_commit(&output, error);
}

static int make_directory(const char *path)
{
    struct stat info;
    if (mkdir(path, 0777) == 0)
        return 0;
    const int cause = errno;
    if (stat(path, &info) != 0)
        return cause;
    return S_ISDIR(info.st_mode) ? 0 : ENOTDIR;
}

fb_status fb_make_directories(const char *path, fb_error *error)
{
    char *partial = strdup(path);
    if (!partial)
        return FB_OUT_OF_MEMORY(error);
    int cause = 0;
    for (size_t i = 0; partial[i] && !cause; i++) {
        if (i > 0 && partial[i] == '/') {
            partial[i] = '\0';
            cause = make_directory(partial);
            partial[i] = '/';
        }
    }
    free(partial);
    if (!cause)
        cause = make_directory(path);
    if (cause)
        return FB_FAIL(error, FB_IO, "cannot make the folder %s: %s", path, strerror(cause));
    return FB_OK;
}

fb_status fb_make_temporary_folder(const char *purpose, char path[PATH_MAX], fb_error *error)
{
    const char *wanted = getenv("TMPDIR");
    const char *parent = wanted && *wanted ? wanted : "/tmp";
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/forestbench-%s-XXXXXX", parent, purpose);
    if (!mkdtemp(pattern) || !realpath(pattern, path))
        return FB_FAIL(error, FB_IO, "cannot make a folder in %s: %s; set TMPDIR to another place",
                       parent, strerror(errno));
    return FB_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    remove(path);
    return 0;
}

void fb_remove_folder(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
