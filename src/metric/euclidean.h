/* The squared Euclidean distance: float32 differences, squared, and added in feature order, with no
 * fused multiply-add. */
#ifndef FB_METRIC_EUCLIDEAN_H
#define FB_METRIC_EUCLIDEAN_H

#include "metric/rows.h"

FB_FORMULA float fb_euclidean_add(float sum, float a, float b)
{
    return sum + (a - b) * (a - b);
}

FB_FORMULA float fb_euclidean(const float *a, const float *b, size_t features)
{
    float sum = 0;
    for (size_t f = 0; f < features; f++)
        sum = fb_euclidean_add(sum, a[f], b[f]);
    return sum;
}

#endif
