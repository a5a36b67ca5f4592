/* A zip or tar archive is a workbook, a set of NumPy arrays, or a wrapper around the data file. */
#ifndef FB_DATA_FORMATS_CONTAINERS_UNPACK_H
#define FB_DATA_FORMATS_CONTAINERS_UNPACK_H

#include "data/formats/formats.h"

/* For raw->input that is an archive. Sets `format` to xlsx or npz; or else to NULL, with raw->input
 * opened anew on the archive's only data file, or on the one that `member` names. */
fb_status fb_unpack_archive(fb_raw_table *raw, const fb_format **format, fb_error *error);

#endif
