#ifndef FB_DATA_ENCODE_MARKS_H
#define FB_DATA_ENCODE_MARKS_H

#include "data/table/raw_table.h"

/* Sets dataset->marks (data/refit.h), if any of the values that were just encoded depends on other
 * rows than its own. */
fb_status fb_mark_values(const fb_raw_table *raw, fb_dataset *dataset, fb_error *error);

#endif
