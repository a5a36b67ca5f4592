/* What the readers that use an optional library share. */
#ifndef FB_DATA_FORMATS_CONTAINERS_OPTIONAL_LIBRARY_H
#define FB_DATA_FORMATS_CONTAINERS_OPTIONAL_LIBRARY_H

#include "data/formats/array.h"
#include "data/io/dynamic.h"

/* Fail, saying what to install, if this build or this machine cannot read the format. */
fb_status fb_matlab_available(fb_error *error);
fb_status fb_hdf5_available(fb_error *error);
fb_status fb_xlsx_available(fb_error *error);

/* The readers proper, or their stand-ins in a build without the library. */
fb_status fb_read_matlab(fb_raw_table *raw, const char *path, fb_error *error);
/* `matlab` says that it is a MATLAB file of version 7.3. */
fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, bool matlab, fb_error *error);

/* Appends the cells of a workbook's sheet to `csv`, with one line for each row. */
fb_status fb_xlsx_to_csv(fb_raw_table *raw, const char *path, fb_text *csv, fb_error *error);

#endif
