/* The files inside a zip or tar archive, through libarchive. */
#ifndef FB_DATA_IO_ARCHIVE_H
#define FB_DATA_IO_ARCHIVE_H

#include "core/error.h"

typedef struct fb_archive fb_archive;

typedef struct {
    const char *name; /* NULL after the last; valid until the next member */
    size_t size;      /* as the archive claims; 0 if it does not say */
} fb_archive_member;

/* Fails, saying what to install, if this build or this machine cannot read archives. */
fb_status fb_archive_available(fb_error *error);

/* The archive may be packed. One that unpacks to over 64 MiB and over 500 times its size is refused
 * as soon as that shows. Close it even after a failure. */
fb_status fb_archive_open(const char *path, fb_archive **archive, fb_error *error);
void fb_archive_close(fb_archive *archive);

/* Goes to the next regular file. */
fb_status fb_archive_next(fb_archive *archive, fb_archive_member *member, fb_error *error);

/* Reads on in that file. `count` is 0 at its end, where its checksum is verified. */
fb_status fb_archive_read(fb_archive *archive, void *bytes, size_t size, size_t *count,
                          fb_error *error);

#endif
