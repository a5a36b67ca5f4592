/* Seeded stand-ins for the paper's cascade and video, which are not public. They use integers
 * alone, so they are the same on every machine. */
#ifndef FB_HAAR_GENERATE_H
#define FB_HAAR_GENERATE_H

#include "haar/image/image.h"
#include "haar/plan.h"

typedef struct {
    size_t chains, stages;
    double rejection; /* the share of the windows that reach a stage which it rejects */
    uint64_t seed;
} fb_cascade_recipe;

/* Look-up cascades on a window of 24 x 24, whose stage i has 4 (i + 1) random features and random
 * tables. They detect nothing in particular: their thresholds are set on a sample of the windows
 * that `search` covers in `frames`, so that they do the work of cascades with that rejection. */
fb_status fb_cascade_generate(const fb_cascade_recipe *recipe, fb_frames frames,
                              fb_haar_search search, fb_cascade *cascade, fb_error *error);

/* Frame number `frame` of a grey video in which discs roll past a textured wall, with noise. */
void fb_draw_scene(uint64_t seed, size_t frame, size_t width, size_t height, uint8_t *pixels);

/* A frame of a pan over a grey photograph: it is resized to cover 9/8 of the frame, and cropped
 * at a seeded place. */
fb_status fb_draw_pan(const fb_image *photograph, uint64_t seed, size_t frame, size_t width,
                      size_t height, uint8_t *pixels, fb_error *error);

#endif
