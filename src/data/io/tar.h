#ifndef FB_DATA_IO_TAR_H
#define FB_DATA_IO_TAR_H

#include "core/error.h"

/* Copies one file, whose name has at most 100 bytes, out of a tar archive that may be packed. */
fb_status fb_tar_extract(const char *archive, const char *member, const char *destination,
                         fb_error *error);

#endif
