/* The published data sets that can be named. configs/catalogue.ini, which documents its own keys,
 * is built into the program; $FORESTBENCH_CATALOGUE names a file to use in its place. */
#ifndef FB_DATA_SOURCES_CATALOGUE_H
#define FB_DATA_SOURCES_CATALOGUE_H

#include "core/parse/ini.h"
#include "data/options.h"

/* Free it with fb_ini_free. */
fb_status fb_catalogue_open(fb_ini *catalogue, fb_error *error);

/* The [dataset.NAME] section; NULL if there is none. */
const fb_ini_section *fb_catalogue_find(const fb_ini *catalogue, const char *name);

/* The same, refusing an unknown name with the nearest one. */
fb_status fb_catalogue_require(const fb_ini *catalogue, const char *name,
                               const fb_ini_section **set, fb_error *error);

/* The keys of a set that name its files; `path` is last, as loading it needs the others. Ends with
 * NULL. */
extern const char *const fb_catalogue_file_keys[];

/* The [file.SET/NAME] section of one of a set's files; NULL if there is none. */
const fb_ini_section *fb_catalogue_file(const fb_ini *catalogue, const fb_ini_section *set,
                                        const char *name);

/* Looks for one of a set's files in `directory` (which may be NULL), $FORESTBENCH_DATA and the
 * cache, each with a folder named after the set tried first, and in the set's system folder. */
bool fb_catalogue_locate(const fb_ini_section *set, const char *name, const char *directory,
                         char found[FB_DATA_PATH_SIZE]);

/* Sets what the set prescribes and `options` has not been given, with its files located. */
fb_status fb_catalogue_apply(const fb_ini *catalogue, const fb_ini_section *set,
                             const char *directory, fb_data_options *options, fb_error *error);

#endif
