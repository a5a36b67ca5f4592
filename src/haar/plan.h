/* The scales and windows that are searched in frames of one size. */
#ifndef FB_HAAR_PLAN_H
#define FB_HAAR_PLAN_H

#include "haar/cascade.h"
#include "haar/resize.h"

/* Grey frames, one after the other. */
typedef struct {
    const uint8_t *pixels;
    size_t width, height, count;
} fb_frames;

static inline fb_frames fb_frames_part(fb_frames frames, size_t first, size_t count)
{
    const fb_frames part = {frames.pixels + first * frames.width * frames.height, frames.width,
                            frames.height, count};
    return part;
}

/* It has no padding, so its bytes can go into a checksum. */
typedef struct {
    double scale_factor;         /* above 1 */
    uint32_t min_size, max_size; /* of a box's sides; 0 is no limit */
    /* Every window of a grid with this step. 0 is OpenCV's scan: a step of 2, or 1 from scale 2
     * on, which skips the window after one that stage 0 rejects, and may leave out the last row. */
    uint32_t step;
    uint32_t min_neighbors; /* a group needs more windows than this; 0 leaves them ungrouped */
} fb_haar_search;

/* One scale: the frame, shrunk. */
typedef struct {
    float scale;
    uint32_t width, height;
    uint32_t step, columns, rows; /* of its grid of windows */
    size_t first_tap;             /* `width` taps for the columns, then `height` for the rows */
} fb_haar_level;

/* Free it even after a failure. The steps of the levels take two values at most. */
typedef struct {
    const fb_cascade *cascade;
    fb_haar_search search;
    size_t width, height;
    fb_haar_level *levels; /* from large to small; none if no window fits */
    size_t level_count;
    fb_haar_tap *taps;
    size_t tap_count;
    size_t windows; /* of one frame */
} fb_haar_plan;

fb_status fb_haar_plan_make(fb_haar_plan *plan, const fb_cascade *cascade, fb_haar_search search,
                            size_t width, size_t height, fb_error *error);
void fb_haar_plan_free(fb_haar_plan *plan);

static inline bool fb_haar_plan_skips(const fb_haar_plan *plan)
{
    return plan->search.step == 0;
}

/* A window that a chain has accepted; x and y are pixels of its level. */
typedef struct {
    uint32_t frame, chain, level, x, y;
} fb_haar_hit;

/* Sets the level, x and y of a frame's window number `window`, counted level by level in rows. */
fb_haar_hit fb_haar_plan_window(const fb_haar_plan *plan, size_t window);

#endif
