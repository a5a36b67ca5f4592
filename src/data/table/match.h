/* Finds a model's columns among those of its queries, by name or else by position. */
#ifndef FB_DATA_TABLE_MATCH_H
#define FB_DATA_TABLE_MATCH_H

#include "data/table/raw_table.h"

/* Sets raw->sources and the columns' roles. `label_decided` says that the label needs no finding,
 * and `label_possible` that the format can have one among its columns. */
fb_status fb_match_columns(fb_raw_table *raw, bool label_decided, bool label_possible,
                           fb_error *error);

#endif
