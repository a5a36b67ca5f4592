/* From accepted windows to boxes in the frame, grouped as OpenCV's groupRectangles does. */
#ifndef FB_HAAR_BOXES_H
#define FB_HAAR_BOXES_H

#include "haar/plan.h"

/* Starts as {0}. Adding never fails on the spot: check `failed` once, at the end. */
typedef struct {
    fb_haar_hit *items;
    size_t count, capacity;
    bool failed;
} fb_haar_hits;

void fb_haar_hits_add(fb_haar_hits *hits, fb_haar_hit hit);

typedef struct {
    int32_t frame, chain;
    int32_t x, y, width, height;
    int32_t windows; /* that were averaged into it */
} fb_box;

/* Starts as {0}; free `items`. They are in order of frame, chain, y, x and size. */
typedef struct {
    fb_box *items;
    size_t count, capacity;
    size_t windows; /* accepted, before grouping */
} fb_boxes;

/* Appends the boxes of a batch, whose frame 0 is `first_frame`. */
fb_status fb_boxes_add(fb_boxes *boxes, const fb_haar_plan *plan, const fb_haar_hits *hits,
                       size_t first_frame, fb_error *error);

#endif
