#ifndef FB_DATA_FORMATS_TEXT_LIBSVM_SIZE_H
#define FB_DATA_FORMATS_TEXT_LIBSVM_SIZE_H

#include "data/table/raw_table.h"

/* For a LIBSVM file that is refused as too large at `line`, after `rows` rows whose highest index
 * is `width`: skims the rest, and puts into the refusal the memory that the whole file would take.
 * `past_width` says that an index passed the limit, as `error` tells. */
fb_status fb_refuse_sparse_size(fb_raw_table *raw, fb_span line, size_t rows, size_t width,
                                bool past_width, fb_error *error);

#endif
