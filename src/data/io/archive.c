/* libarchive's own filters stay off. Its gzip filter returns corrupt data without an error, and its
 * xz filter has no memory limit, so io/decompress unpacks for it. */
#include "data/io/archive.h"

#include "core/memory.h"
#include "data/io/decompress.h"
#include "data/io/dynamic.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(archive_read_new) X(archive_read_free) X(archive_error_string) \
    X(archive_read_support_format_tar) X(archive_read_support_format_zip) \
    X(archive_read_open) X(archive_read_open_filename) \
    X(archive_read_next_header) X(archive_read_data) \
    X(archive_entry_pathname) X(archive_entry_filetype) X(archive_entry_size)
/* clang-format on */

FB_DYNAMIC_LIBRARY(library, FUNCTIONS);

enum { BLOCK = 1 << 16, ALWAYS_UNPACKED = 64 << 20, MOST_GROWTH = 500 };

struct fb_archive {
    struct archive *reader;
    fb_stream *stream;
    fb_error stream_error;
    locale_t utf8; /* libarchive gives names in the locale's encoding, or not at all */
    size_t limit, claimed, unpacked; /* bytes, over all members */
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
    return FB_FAIL(error, FB_INVALID,
                   "the archive is truncated, corrupt or encrypted (%.*s); copy it again, or open "
                   "the data elsewhere and save it as CSV",
                   cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static fb_status count_bytes(const fb_archive *archive, size_t *total, size_t more, fb_error *error)
{
    if (more > archive->limit - *total)
        return FB_FAIL(
            error, FB_INVALID,
            "the archive unpacks to over %zu MiB, past the limit of %d times its size; if "
            "it is genuine, unpack it and name the file inside",
            archive->limit >> 20, MOST_GROWTH);
    *total += more;
    return FB_OK;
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
    struct stat info;
    const bool regular = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    a->limit =
        regular ? fb_max_size(ALWAYS_UNPACKED, MOST_GROWTH * (size_t)info.st_size) : SIZE_MAX;
    a->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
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
    if (archive->utf8)
        freelocale(archive->utf8);
    fb_stream_close(archive->stream);
    free(archive);
}

static int read_header(fb_archive *archive, struct archive_entry **entry, const char **name)
{
    const locale_t before = uselocale(archive->utf8);
    const int result = library.archive_read_next_header(archive->reader, entry);
    *name = result == ARCHIVE_OK || result == ARCHIVE_WARN ? library.archive_entry_pathname(*entry)
                                                           : NULL;
    uselocale(before);
    return result;
}

fb_status fb_archive_next(fb_archive *archive, fb_archive_member *member, fb_error *error)
{
    *member = (fb_archive_member){0};
    for (;;) {
        struct archive_entry *entry;
        const char *name;
        const int result = read_header(archive, &entry, &name);
        if (result == ARCHIVE_EOF)
            return FB_OK;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return refuse(archive, error);
        const size_t size = (size_t)library.archive_entry_size(entry);
        FB_TRY(count_bytes(archive, &archive->claimed, size, error));
        if (library.archive_entry_filetype(entry) == AE_IFREG) {
            *member = (fb_archive_member){name ? name : "?", size};
            return FB_OK;
        }
    }
}

fb_status fb_archive_read(fb_archive *archive, void *bytes, size_t size, size_t *count,
                          fb_error *error)
{
    const la_ssize_t result = library.archive_read_data(archive->reader, bytes, size);
    *count = result < 0 ? 0 : (size_t)result;
    return result < 0 ? refuse(archive, error)
                      : count_bytes(archive, &archive->unpacked, *count, error);
}
