/* Signs that a file, though read by the rules, may not be read as its maker meant. */
#ifndef FB_DATA_ENCODE_WARNINGS_H
#define FB_DATA_ENCODE_WARNINGS_H

#include "data/table/raw_table.h"

/* Adds "warning" notes to the raw table that `dataset` was made from. */
void fb_note_warnings(fb_raw_table *raw, const fb_dataset *dataset);

#endif
