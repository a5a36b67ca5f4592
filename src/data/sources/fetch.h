/* Downloads a catalogue set into the cache, by running curl. Nothing else uses the network. */
#ifndef FB_DATA_SOURCES_FETCH_H
#define FB_DATA_SOURCES_FETCH_H

#include "data/sources/catalogue.h"

typedef struct {
    bool again;        /* download even the files that are already here */
    bool progress_bar; /* curl draws it on standard error */
    void (*tell)(const char *format, ...) __attribute__((format(printf, 1, 2)));
} fb_fetch_options;

/* Tries each file's mirrors in order, resuming a partial download. A file gets its name in the
 * cache only once its checksums hold. */
fb_status fb_fetch(const fb_ini *catalogue, const fb_ini_section *set,
                   const fb_fetch_options *options, fb_error *error);

#endif
