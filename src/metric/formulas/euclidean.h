/* The squared Euclidean distance. */
#ifndef FB_METRIC_FORMULAS_EUCLIDEAN_H
#define FB_METRIC_FORMULAS_EUCLIDEAN_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_euclidean_add(float sum, float a, float b)
{
    return sum + (a - b) * (a - b);
}

FB_FORMULA float fb_add_square(float sum, fb_term a, fb_term b)
{
    return fb_euclidean_add(sum, a.value, b.value);
}

FB_FORMULA float fb_euclidean(const float *a, const float *b, size_t features)
{
    float sum = 0;
    for (size_t f = 0; f < features; f++)
        sum = fb_euclidean_add(sum, a[f], b[f]);
    return sum;
}

#endif
