/* A document's score, and the random fractions that weights are made of, on the CPU or a GPU. */
#ifndef FB_RANK_SCORE_H
#define FB_RANK_SCORE_H

#include "core/random.h"

/* In [0, 1), from the top 24 bits. */
static inline FB_ANYWHERE float fb_rank_fraction(uint64_t bits)
{
    return (float)(uint32_t)(bits >> 40) / (1 << 24);
}

static inline FB_ANYWHERE float fb_rank_score(const float *weights, const float *values,
                                              size_t factors)
{
    float score = 0;
    for (size_t f = 0; f < factors; f++)
        score += weights[f] * values[f];
    return score;
}

#endif
