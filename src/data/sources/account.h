/* What the reader tells of its work: the notes that `data info` shows, and the summary. */
#ifndef FB_DATA_SOURCES_ACCOUNT_H
#define FB_DATA_SOURCES_ACCOUNT_H

#include "data/table/raw_table.h"

/* Sets the `notes`, `reading` and `distance` of the data set that was made from `raw`.
 * `labels_path` may be NULL. */
fb_status fb_give_account(fb_raw_table *raw, const char *labels_path, fb_dataset *dataset,
                          fb_error *error);

#endif
