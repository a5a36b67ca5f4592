/* Small files read whole, and files written so that a crash leaves the old or the new one. */
#ifndef FB_CORE_FILE_H
#define FB_CORE_FILE_H

#include "core/error.h"
#include "core/text.h"

#include <limits.h>
#include <stdio.h>

/* Appends the file to `contents`. A file that cannot be read, or is longer than `limit` bytes,
 * is FB_INVALID. */
fb_status fb_file_read(const char *path, size_t limit, fb_text *contents, fb_error *error);

/* A file being written beside its destination. End with commit or discard. A destination that is
 * no regular file, such as /dev/stdout or a pipe, is written directly. */
typedef struct {
    FILE *stream;
    char *path, *temporary;
} fb_output;

fb_status fb_output_open(fb_output *output, const char *path, fb_error *error);

/* Reports any earlier write error, syncs, and renames the file into place. */
fb_status fb_output_commit(fb_output *output, fb_error *error);
void fb_output_discard(fb_output *output);

/* Open, write and commit. */
fb_status fb_file_write(const char *path, const void *bytes, size_t length, fb_error *error);

/* As `mkdir -p`. */
fb_status fb_make_directories(const char *path, fb_error *error);

/* Makes a new folder under TMPDIR, named after its `purpose`, and gives its full path. */
fb_status fb_make_temporary_folder(const char *purpose, char path[PATH_MAX], fb_error *error);

/* Removes it with all that it holds, as far as it can, and follows no link. */
void fb_remove_folder(const char *path);

#endif
