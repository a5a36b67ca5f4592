/* Where data files are looked for. */
#ifndef FB_DATA_LOCATE_H
#define FB_DATA_LOCATE_H

#include "data/options.h"

/* $FORESTBENCH_CACHE, or forestbench/ in $XDG_CACHE_HOME or in ~/.cache. False if none is set. */
bool fb_cache_directory(char directory[FB_DATA_PATH_SIZE]);

/* The file itself, or else the same name with no .gz, .bz2 or .xz, or with another of them.
 * Leaves `found` alone if there is none. */
bool fb_find_any_compression(const char *path, char found[FB_DATA_PATH_SIZE]);

/* The same for a name within a folder. */
bool fb_find_in(const char *directory, const char *name, char found[FB_DATA_PATH_SIZE]);

/* Visits each folder of $FORESTBENCH_DATA, and then the cache. `position` starts as 0. */
bool fb_next_data_directory(size_t *position, char directory[FB_DATA_PATH_SIZE]);

/* Looks for a relative `name` in `directory` (NULL for the current one), and then in those. */
bool fb_locate(const char *name, const char *directory, char found[FB_DATA_PATH_SIZE]);

#endif
