/* Stands in for archive.c in a build without libarchive. */
#include "data/io/archive.h"

fb_status fb_archive_available(fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "this build cannot read archives; install libarchive (libarchive-dev) and build "
                   "again");
}

fb_status fb_archive_open(const char *path, fb_archive **archive, fb_error *error)
{
    (void)path;
    *archive = NULL;
    return fb_archive_available(error);
}

void fb_archive_close(fb_archive *archive)
{
    (void)archive;
}

fb_status fb_archive_next(fb_archive *archive, fb_archive_member *member, fb_error *error)
{
    (void)archive, (void)member;
    return fb_archive_available(error);
}

fb_status fb_archive_read(fb_archive *archive, void *bytes, size_t size, size_t *count,
                          fb_error *error)
{
    (void)archive, (void)bytes, (void)size;
    *count = 0;
    return fb_archive_available(error);
}
