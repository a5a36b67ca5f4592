/* Downloads a catalogue set into the cache. */
#ifndef FB_DATA_SOURCES_FETCH_H
#define FB_DATA_SOURCES_FETCH_H

#include "data/sources/catalogue.h"
#include "data/sources/transfer.h"

typedef struct {
    bool again; /* download even the files that are already here */
    fb_transfer_options transfer;
} fb_fetch_options;

/* Tries each file's mirrors in order, resuming a partial download. A file gets its name in the
 * cache only once its checksums hold. */
fb_status fb_fetch(const fb_ini *catalogue, const fb_ini_section *set,
                   const fb_fetch_options *options, fb_error *error);

#endif
