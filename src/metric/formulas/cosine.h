/* 1 - cos, as half the squared distance of the unit rows, which does not cancel at small angles.
 * The tails put a row of zeros at 0 from its like, and at 1 from the rest. */
#ifndef FB_METRIC_FORMULAS_COSINE_H
#define FB_METRIC_FORMULAS_COSINE_H

#include "metric/formulas/euclidean.h"

FB_FORMULA float fb_finish_cosine(float sum, float tail_a, float tail_b)
{
    return 0.5F * fb_euclidean_add(sum, tail_a, tail_b);
}

#endif
