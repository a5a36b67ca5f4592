#ifndef FB_DATA_IO_TAR_H
#define FB_DATA_IO_TAR_H

#include "core/error.h"

/* Copies one file out of a tar archive, which may be packed, or out of a zip archive. */
fb_status fb_tar_extract(const char *path, const char *member, const char *destination,
                         fb_error *error);

#endif
