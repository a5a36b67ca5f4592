/* The plain reference for one window. `sums` and `squares` point at its origin. */
#ifndef FB_HAAR_WINDOW_H
#define FB_HAAR_WINDOW_H

#include "haar/integral.h"

#include <math.h>

static inline uint32_t fb_haar_weigh(const fb_haar_weak *weak, const int32_t *weights,
                                     const uint32_t *sums)
{
    uint32_t total = 0;
    for (size_t i = 0; i < weak->corners; i++)
        total += (uint32_t)weights[i] * sums[weak->places[i]];
    return total;
}

/* 1 / (area * standard deviation) of these pixels, or 0 if the deviation is 10 or less: OpenCV
 * rejects such a flat window. The infinity of a constant window fails the same test. */
static inline float fb_haar_norm(double area, uint32_t sum, uint32_t squares)
{
    const float norm = (float)(1 / sqrt(area * squares - (double)sum * sum));
    return area * norm < 0.1 ? norm : 0;
}

/* The paper scales (positive - negative) / total from [-1, 1] to the bins, and floors it. That is
 * this quotient. A black feature counts as 0. */
static inline uint32_t fb_haar_bin(uint32_t positive, uint32_t total)
{
    return total ? positive * (FB_HAAR_BINS - 1) / total : (FB_HAAR_BINS - 1) / 2;
}

static inline int64_t fb_haar_join(int32_t high, int32_t low)
{
    return (int64_t)high * (1 << FB_HAAR_LOW_BITS) + low;
}

/* The window passes if this is 0 or more. */
static inline int64_t fb_haar_stage_sum(const fb_haar_placed *placed, const fb_haar_stage *stage,
                                        const uint32_t *sums, float norm)
{
    const fb_haar_kind kind = placed->cascade->shape.kind;
    int32_t high = stage->high, low = stage->low;
    for (size_t i = stage->first_weak; i < stage->first_weak + stage->weaks; i++) {
        const fb_haar_weak *weak = &placed->weaks[i];
        const int32_t *table = placed->cascade->tables + i * fb_haar_entries(kind);
        const uint32_t feature = fb_haar_weigh(weak, weak->weights, sums);
        if (kind == FB_HAAR_LOOKUP) {
            high += table[fb_haar_bin(feature, fb_haar_weigh(weak, weak->masses, sums))];
        } else {
            const int32_t below = (float)(int32_t)feature * norm < weak->threshold;
            high += below * table[0];
            low += below * table[1];
        }
    }
    return fb_haar_join(high, low);
}

#endif
