/* Storing a cell of text by its column's role. */
#ifndef FB_DATA_FORMATS_TEXT_STORE_H
#define FB_DATA_FORMATS_TEXT_STORE_H

#include "data/formats/text/cells.h"

/* Stores a cell of the raw table's last row. An unsettled column's first value settles its role. */
fb_status fb_store_cell(fb_raw_table *raw, const fb_dialect *dialect, const fb_csv_cell *cell,
                        size_t column, float *value, fb_error *error);

/* After the last row: refuses a column whose words are all amounts, dates or the like. */
fb_status fb_check_stored_words(fb_raw_table *raw, const fb_dialect *dialect, fb_error *error);

#endif
