/* The harness's side of a bundle: a loaded data set in memory that processes can share. */
#ifndef FB_STUDIES_SHARED_INPUT_H
#define FB_STUDIES_SHARED_INPUT_H

#include "studies/digest.h"
#include "studies/study.h"

enum { FB_BUNDLE_FACTS = 16 };

typedef struct {
    size_t size, part_count;
    struct {
        size_t offset, size;
    } parts[FB_BUNDLE_PARTS];
} fb_bundle_layout;

/* Starts as {0}. The layout, checksum and facts outlast fb_bundle_close. */
struct fb_bundle {
    bool open;
    int file; /* in memory, and without a name */
    fb_bundle_layout layout;
    fb_digest digest;
    char checksum[FB_DIGEST_SIZE];
    double load_s;
    size_t fact_count;
    struct {
        char name[32], value[1024];
    } facts[FB_BUNDLE_FACTS];
};

/* On failure the bundle is closed. */
fb_status fb_bundle_load(fb_bundle *bundle, const fb_study *study, const fb_source *source,
                         fb_error *error);
void fb_bundle_close(fb_bundle *bundle);

/* A bundle mapped for reading. Starts as {0}. */
typedef struct {
    void *base;
    size_t size;
    fb_part parts[FB_BUNDLE_PARTS];
} fb_bundle_view;

fb_status fb_bundle_map(fb_bundle_view *view, int file, const fb_bundle_layout *layout,
                        fb_error *error);
void fb_bundle_unmap(fb_bundle_view *view);

#endif
