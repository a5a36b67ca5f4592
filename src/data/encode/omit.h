/* The columns and rows that are left out. */
#ifndef FB_DATA_ENCODE_OMIT_H
#define FB_DATA_ENCODE_OMIT_H

#include "data/table/raw_table.h"

/* Leaves out the columns that have no value at all. Returns false if the label's usual place turns
 * out to be another than the reader took it for: fb_usual_label_column then gives it. */
bool fb_drop_empty_columns(fb_raw_table *raw);

/* Applies `drop_classes` and `missing`, and refuses infinite values. */
fb_status fb_drop_rows(fb_raw_table *raw, fb_error *error);

#endif
