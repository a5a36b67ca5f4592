/* What the readers that use an optional library share. matio and HDF5 bring in dozens of shared
 * libraries, so they are loaded only when such a file is read, and the program starts without them.
 */
#ifndef FB_DATA_FORMATS_BINARY_OPTIONAL_LIBRARY_H
#define FB_DATA_FORMATS_BINARY_OPTIONAL_LIBRARY_H

#include "data/formats/array.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's structure */
} fb_symbol;

/* Fills `functions` with the symbols' addresses. The library stays loaded. */
fb_status fb_library_load(const char *soname, const fb_symbol *symbols, size_t count,
                          void *functions, fb_error *error);

/* Fail, saying what to install, if this build or this machine cannot read the format. */
fb_status fb_matlab_available(fb_error *error);
fb_status fb_hdf5_available(fb_error *error);

/* Gives the table all its rows at once, uninitialised. */
fb_status fb_allocate_rows(fb_raw_table *raw, size_t rows, size_t width, fb_error *error);

/* The readers proper, or their stand-ins in a build without the library. */
fb_status fb_read_matlab(fb_raw_table *raw, const char *path, fb_error *error);
fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, fb_error *error);

#endif
