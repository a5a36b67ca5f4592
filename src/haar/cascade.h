/* Boosted cascades of Haar features (Viola and Jones, 2001), as every method reads them.
 *
 * A feature is a weighted sum of corners of the integral image, so a corner that rectangles share
 * is read once. Answers are integers, so a stage's sum does not depend on the order of adding. */
#ifndef FB_HAAR_CASCADE_H
#define FB_HAAR_CASCADE_H

#include "core/error.h"

#include <stdbool.h>

enum {
    FB_HAAR_CORNERS = 12,
    FB_HAAR_MOST_CHAINS = 16,
    FB_HAAR_LONGEST_SIDE = 256, /* of a window: its squared pixels then add up within 32 bits */
    FB_HAAR_BINS = 64,          /* of a look-up table */
    FB_HAAR_STUMP_ENTRIES = 2,

    /* A stage's sum is high * 2^20 + low, in two int32 that this many answers cannot overflow. */
    FB_HAAR_LOW_BITS = 20,
    FB_HAAR_LONGEST_STAGE = 2000
};

typedef enum {
    /* OpenCV's. If the feature times the window's norm is below the threshold, the answer is the
     * table's (high, low), and otherwise 0. */
    FB_HAAR_STUMPS,
    /* Gladilin et al.'s. The feature is the positive rectangles' share of all the rectangles'
     * brightness. It picks one of the table's FB_HAAR_BINS entries, which is added to `high`. */
    FB_HAAR_LOOKUP
} fb_haar_kind;

/* kernels/opencl/haar.cl declares these three too. */

typedef struct {
    int32_t places[FB_HAAR_CORNERS];  /* y << 16 | x; in a placed copy, offsets (integral.h) */
    int32_t weights[FB_HAAR_CORNERS]; /* zero from `corners` on */
    int32_t masses[FB_HAAR_CORNERS];  /* the weights of a look-up feature's divisor */
    uint32_t corners;
    float threshold;
    int32_t padding[2];
} fb_haar_weak;

/* The sum starts as (high, low), and the window passes if it ends at 0 or more. */
typedef struct {
    uint32_t first_weak, weaks;
    int32_t high, low;
} fb_haar_stage;

typedef struct {
    uint32_t first_stage, stages;
} fb_haar_chain;

typedef struct {
    fb_haar_kind kind;
    uint32_t width, height; /* of the window */
    uint32_t chains, stages, weaks;
} fb_haar_shape;

/* One or more independent cascades, or chains, with one kind, window and number of stages.
 * Starts as {0}. */
typedef struct {
    fb_haar_shape shape;
    fb_haar_chain *chains;
    fb_haar_stage *stages;
    fb_haar_weak *weaks;
    int32_t *tables; /* fb_haar_entries for each weak classifier */
} fb_cascade;

static inline size_t fb_haar_entries(fb_haar_kind kind)
{
    return kind == FB_HAAR_LOOKUP ? FB_HAAR_BINS : FB_HAAR_STUMP_ENTRIES;
}

/* Gives the arrays their sizes, full of zeros. Free the cascade even after a failure. */
fb_status fb_cascade_allocate(fb_cascade *cascade, fb_haar_shape shape, fb_error *error);
void fb_cascade_free(fb_cascade *cascade);

/* Keeps the first `stages` stages of each chain; 0 keeps all. */
void fb_cascade_cut(fb_cascade *cascade, size_t stages);

typedef struct {
    int32_t x, y, width, height;
} fb_haar_rectangle;

/* A weak classifier has room for three rectangles, and for more where they share corners. */
void fb_haar_add_rectangle(fb_haar_weak *weak, fb_haar_rectangle rectangle, int32_t weight,
                           int32_t mass);

/* Reads one of OpenCV's XML cascades of upright stumps. Any other kind is refused by name. */
fb_status fb_cascade_read(const char *path, fb_cascade *cascade, fb_error *error);

#endif
