/* Integral images, in rows or in the phase layout of Gladilin et al. (2014).
 *
 * On a grid of step s, the phase layout splits the image into s * s dense planes by the remainders
 * of x and y. A corner of neighbouring windows is then in neighbouring words. With a step of 1 it
 * is the usual layout. Sums wrap at 2^32, which leaves their differences right. */
#ifndef FB_HAAR_INTEGRAL_H
#define FB_HAAR_INTEGRAL_H

#include "core/memory.h"
#include "haar/plan.h"

typedef struct {
    size_t step;
    size_t pitch, plane; /* words in a row of a plane, and in a plane */
} fb_haar_layout;

/* For the integrals of images up to this size. */
static inline fb_haar_layout fb_haar_layout_for(size_t step, size_t width, size_t height)
{
    const size_t pitch = width / step + 1;
    const fb_haar_layout layout = {step, pitch, pitch * (height / step + 1)};
    return layout;
}

/* Offsets add, as long as the window's x and y are multiples of the step. */
static inline size_t fb_haar_offset(fb_haar_layout layout, size_t x, size_t y)
{
    const size_t step = layout.step;
    return (y % step * step + x % step) * layout.plane + y / step * layout.pitch + x / step;
}

/* A cascade with its corners as offsets from a window's origin. */
typedef struct {
    const fb_cascade *cascade;
    fb_haar_layout layout;
    fb_haar_weak *weaks;
    fb_haar_weak inner; /* the window less a border of one pixel, whose contrast is its norm */
    double inner_area;
} fb_haar_placed;

/* Check arena->failed. */
fb_haar_placed fb_haar_place(const fb_cascade *cascade, fb_haar_layout layout, fb_arena *arena);

/* One thread's integral images, and the room to make them. */
typedef struct {
    uint32_t *sums, *squares; /* `squares` is NULL for look-up cascades */
    uint16_t *blended;
    uint32_t *running_sums, *running_squares;
} fb_haar_integrals;

/* Vectors may read this far past the last word. */
enum { FB_HAAR_SLACK_WORDS = 64 };

/* The placed cascades for the one or two steps of a plan, on integrals of `height` rows. */
typedef struct {
    fb_haar_placed by_step[2];
    size_t words; /* of the larger layout */
} fb_haar_placings;

fb_haar_placings fb_haar_place_for(const fb_haar_plan *plan, bool phased, size_t height,
                                   fb_arena *arena);

static inline const fb_haar_placed *fb_haar_placed_at(const fb_haar_placings *placings,
                                                      const fb_haar_plan *plan, size_t level)
{
    return &placings->by_step[plan->levels[level].step != plan->levels[0].step];
}

fb_haar_integrals fb_haar_integrals_for(const fb_haar_plan *plan, size_t words, fb_arena *arena);

/* Shrinks `rows` rows of a level from `first_row` on, and integrates them as if they were all. */
void fb_haar_integrate(const fb_haar_plan *plan, const fb_haar_level *level, const uint8_t *frame,
                       size_t first_row, size_t rows, fb_haar_layout layout,
                       const fb_haar_integrals *into);

#endif
