#ifndef FB_DATA_FORMATS_CONTAINERS_MATLAB_CHECK_H
#define FB_DATA_FORMATS_CONTAINERS_MATLAB_CHECK_H

#include "core/error.h"

/* matio trusts a version 5 file, and returns wrong data from a damaged one. This checks that each
 * variable lies within the file, that its checksum holds if it is compressed, and that a numeric
 * array stores as many values as its dimensions claim. Other versions pass unchecked. */
fb_status fb_matlab_check(const char *path, size_t memory_limit, fb_error *error);

#endif
