/* libarchive's own filters stay off. Its gzip filter returns corrupt data without an error, and its
 * xz filter has no memory limit, so io/decompress unpacks for it. */
#include "data/io/archive.h"

#include "core/memory.h"
#include "data/io/decompress.h"
#include "data/io/dynamic.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(archive_read_new) X(archive_read_free) X(archive_error_string) \
    X(archive_read_support_format_tar) X(archive_read_support_format_zip) \
    X(archive_read_open) X(archive_read_open_filename) \
    X(archive_read_next_header) X(archive_read_data) \
    X(archive_entry_pathname) X(archive_entry_filetype) X(archive_entry_size)
/* clang-format on */

FB_DYNAMIC_LIBRARY(library, FUNCTIONS);

enum { BLOCK = 1 << 16 };

struct fb_archive {
    struct archive *reader;
    fb_stream *stream;
    fb_error stream_error;
    char block[BLOCK];
};

fb_status fb_archive_available(fb_error *error)
{
    return fb_library_load(FB_ARCHIVE_SONAME, symbols, FB_COUNT(symbols), &library, error);
}

static fb_status refuse(const fb_archive *archive, fb_error *error)
{
    if (archive->stream_error.status != FB_OK)
        return FB_FAIL(error, FB_INVALID, "%s", archive->stream_error.message);
    const char *cause = library.archive_error_string(archive->reader);
    return FB_FAIL(error, FB_INVALID, "the archive is truncated, corrupt or encrypted (%.*s)",
                   cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static la_ssize_t unpack_block(struct archive *reader, void *state, const void **block)
{
    (void)reader;
    fb_archive *archive = state;
    size_t count;
    *block = archive->block;
    if (fb_stream_read(archive->stream, archive->block, BLOCK, &count, &archive->stream_error) !=
        FB_OK)
        return ARCHIVE_FATAL;
    return (la_ssize_t)count;
}

fb_status fb_archive_open(const char *path, fb_archive **archive, fb_error *error)
{
    *archive = NULL;
    FB_TRY(fb_archive_available(error));
    fb_archive *a = *archive = calloc(1, sizeof *a);
    if (a)
        a->reader = library.archive_read_new();
    if (!a || !a->reader)
        return FB_OUT_OF_MEMORY(error);
    FB_TRY(fb_stream_open(path, &a->stream, error));
    library.archive_read_support_format_tar(a->reader);
    library.archive_read_support_format_zip(a->reader);
    /* A zip file's directory is at its end, which takes a file that can seek. */
    const int result = fb_stream_size(a->stream) != SIZE_MAX
                           ? library.archive_read_open_filename(a->reader, path, BLOCK)
                           : library.archive_read_open(a->reader, a, NULL, unpack_block, NULL);
    return result == ARCHIVE_OK ? FB_OK : refuse(a, error);
}

void fb_archive_close(fb_archive *archive)
{
    if (!archive)
        return;
    if (archive->reader)
        library.archive_read_free(archive->reader);
    fb_stream_close(archive->stream);
    free(archive);
}

fb_status fb_archive_next(fb_archive *archive, fb_archive_member *member, fb_error *error)
{
    *member = (fb_archive_member){0};
    for (;;) {
        struct archive_entry *entry;
        const int result = library.archive_read_next_header(archive->reader, &entry);
        if (result == ARCHIVE_EOF)
            return FB_OK;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN) /* a name outside the locale warns */
            return refuse(archive, error);
        if (library.archive_entry_filetype(entry) == AE_IFREG) {
            const char *name = library.archive_entry_pathname(entry);
            *member =
                (fb_archive_member){name ? name : "", (size_t)library.archive_entry_size(entry)};
            return FB_OK;
        }
    }
}

fb_status fb_archive_read(fb_archive *archive, void *bytes, size_t size, size_t *count,
                          fb_error *error)
{
    const la_ssize_t result = library.archive_read_data(archive->reader, bytes, size);
    *count = result < 0 ? 0 : (size_t)result;
    return result < 0 ? refuse(archive, error) : FB_OK;
}
