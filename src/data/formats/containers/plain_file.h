/* Libraries open a file by name, and seek in it. */
#ifndef FB_DATA_FORMATS_CONTAINERS_PLAIN_FILE_H
#define FB_DATA_FORMATS_CONTAINERS_PLAIN_FILE_H

#include "data/table/raw_table.h"

/* The path of a regular file that holds the bytes of raw->input: its own, or else a temporary copy,
 * which lasts as long as the raw table. With `packed`, its own will do even if it is compressed. */
fb_status fb_plain_file(fb_raw_table *raw, bool packed, const char **path, fb_error *error);

/* The path that fb_plain_file last gave. */
static inline const char *fb_archive_file(const fb_raw_table *raw)
{
    return *raw->copy ? raw->copy : raw->path;
}

#endif
