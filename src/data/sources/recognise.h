/* The table of formats, and finding a file's format by its content. */
#ifndef FB_DATA_SOURCES_RECOGNISE_H
#define FB_DATA_SOURCES_RECOGNISE_H

#include "data/table/raw_table.h"

/* Opens raw->path, finds its format and reads it. Messages name neither the file nor the line. */
fb_status fb_raw_table_read(fb_raw_table *raw, fb_error *error);

/* Refuses a name that the `format` setting does not know. */
fb_status fb_format_check_name(const char *name, fb_error *error);

#endif
