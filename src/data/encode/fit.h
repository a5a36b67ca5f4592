#ifndef FB_DATA_ENCODE_FIT_H
#define FB_DATA_ENCODE_FIT_H

#include "data/table/raw_table.h"

/* Finds the categories of training rows, and the values that stand in for missing ones. Free
 * `fitted` even after a failure. */
fb_status fb_fit_encoding(fb_raw_table *raw, fb_encoding **fitted, fb_error *error);

#endif
