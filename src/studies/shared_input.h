/* The harness's side of a shared input: a loaded data set in memory that processes can share. */
#ifndef FB_STUDIES_SHARED_INPUT_H
#define FB_STUDIES_SHARED_INPUT_H

#include "studies/digest.h"
#include "studies/study.h"

enum { FB_SHARED_INPUT_FACTS = 32 };

typedef struct {
    size_t size, part_count;
    struct {
        size_t offset, size;
    } parts[FB_SHARED_INPUT_PARTS];
} fb_shared_input_layout;

/* Starts as {0}. The layout, checksum and facts outlast fb_shared_input_close. */
struct fb_shared_input {
    bool open;
    int file; /* in memory, and without a name */
    fb_shared_input_layout layout;
    fb_digest digest;
    char checksum[FB_DIGEST_SIZE];
    double load_s;
    size_t fact_count;
    struct {
        char name[32], value[1024];
    } facts[FB_SHARED_INPUT_FACTS];
};

/* On failure the shared input is closed. */
fb_status fb_shared_input_load(fb_shared_input *shared, const fb_study *study,
                               const fb_source *source, fb_error *error);
void fb_shared_input_close(fb_shared_input *shared);

/* A shared input mapped for reading. Starts as {0}. */
typedef struct {
    void *base;
    size_t size;
    fb_part parts[FB_SHARED_INPUT_PARTS];
} fb_shared_input_view;

fb_status fb_shared_input_map(fb_shared_input_view *view, int file,
                              const fb_shared_input_layout *layout, fb_error *error);
void fb_shared_input_unmap(fb_shared_input_view *view);

#endif
