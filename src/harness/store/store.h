/* A result folder: runs.csv, with one row per cell, and manifest.csv, which says what made it.
 * docs/results.md lists their columns and keys. */
#ifndef FB_HARNESS_STORE_STORE_H
#define FB_HARNESS_STORE_STORE_H

#include "harness/store/table.h"

/* Covers the files' layout, and the random numbers and rounding behind splits and generators. */
#define FB_RESULTS_FORMAT "1"

#define FB_RUNS_FILE "runs.csv"
#define FB_MANIFEST_FILE "manifest.csv"

typedef struct {
    char *folder;
    fb_table runs;
    fb_table manifest; /* the columns "key" and "value" */
} fb_store;

/* Reads a folder, finished or not, and changes nothing in it. Refuses a folder without results,
 * or with another format version. On failure there is nothing to free. */
fb_status fb_store_open(fb_store *store, const char *folder, fb_error *error);
void fb_store_free(fb_store *store);

fb_status fb_manifest_init(fb_table *manifest, fb_error *error);

/* Refuses one that was cut short. Free the table even after a failure. */
fb_status fb_manifest_read(fb_table *manifest, const char *folder, fb_error *error);

/* Replaces the file atomically. */
fb_status fb_manifest_write(fb_table *manifest, const char *path, fb_error *error);

/* "" if the key is absent. */
const char *fb_manifest_get(const fb_table *manifest, const char *key);

/* Adds or replaces a key. Running out of memory shows when the table is written. */
void fb_manifest_set(fb_table *manifest, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
