/* A line of delimited text as a row of the raw table. */
#ifndef FB_DATA_FORMATS_TEXT_ROWS_H
#define FB_DATA_FORMATS_TEXT_ROWS_H

#include "data/formats/text/store.h"

fb_status fb_add_delimited_row(fb_raw_table *raw, const fb_dialect *dialect, fb_span line,
                               fb_error *error);

#endif
