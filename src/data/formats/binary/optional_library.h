/* What the readers that use an optional library share. */
#ifndef FB_DATA_FORMATS_BINARY_OPTIONAL_LIBRARY_H
#define FB_DATA_FORMATS_BINARY_OPTIONAL_LIBRARY_H

#include "data/formats/array.h"
#include "data/io/dynamic.h"

/* Fail, saying what to install, if this build or this machine cannot read the format. */
fb_status fb_matlab_available(fb_error *error);
fb_status fb_hdf5_available(fb_error *error);

/* Gives the table all its rows at once, uninitialised. */
fb_status fb_allocate_rows(fb_raw_table *raw, size_t rows, size_t width, fb_error *error);

/* The readers proper, or their stand-ins in a build without the library. */
fb_status fb_read_matlab(fb_raw_table *raw, const char *path, fb_error *error);
fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, fb_error *error);

#endif
