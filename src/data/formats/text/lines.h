/* The lines of a text file that say something. */
#ifndef FB_DATA_FORMATS_TEXT_LINES_H
#define FB_DATA_FORMATS_TEXT_LINES_H

#include "data/table/raw_table.h"

/* For recognising text: takes the next line that is neither blank nor starts with `comment`. */
bool fb_head_next_line(fb_span *head, char comment, fb_span *line);

/* For reading text: the same from the raw table's input, setting raw->line. NULL at the end. */
fb_status fb_raw_table_next_line(fb_raw_table *raw, char comment, fb_span *line, fb_error *error);

#endif
