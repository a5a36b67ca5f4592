/* The records of a CSV file: its lines, joined where a quoted cell holds line breaks. */
#ifndef FB_DATA_FORMATS_TEXT_RECORDS_H
#define FB_DATA_FORMATS_TEXT_RECORDS_H

#include "data/table/raw_table.h"

/* Takes the next line, and sets raw->line. If `line` then is no comment, pass it on to
 * fb_complete_record. At the end, line->begin is NULL. */
fb_status fb_start_record(fb_raw_table *raw, fb_span *line, fb_error *error);

/* Joins the lines that belong to it, and doubles the quotes that are escaped by backslashes. The
 * record may then live in `joined`. */
fb_status fb_complete_record(fb_raw_table *raw, fb_span *record, fb_text *joined, fb_error *error);

#endif
