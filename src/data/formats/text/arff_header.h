/* The declarations of an ARFF or KEEL file, up to @data. */
#ifndef FB_DATA_FORMATS_TEXT_ARFF_HEADER_H
#define FB_DATA_FORMATS_TEXT_ARFF_HEADER_H

#include "data/formats/text/cells.h"

extern const fb_dialect fb_arff_dialect;

bool fb_arff_recognise(const fb_raw_table *raw, fb_span head);
bool fb_keel_recognise(const fb_raw_table *raw, fb_span head);

/* Sets the raw table's columns and their roles. */
fb_status fb_arff_read_header(fb_raw_table *raw, fb_error *error);

/* The first of `wanted` outside quotes, or the end. An apostrophe within a word opens none. */
const char *fb_arff_find(fb_span text, const char *wanted);

#endif
