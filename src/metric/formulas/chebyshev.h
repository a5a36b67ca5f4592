/* The largest absolute difference. */
#ifndef FB_METRIC_FORMULAS_CHEBYSHEV_H
#define FB_METRIC_FORMULAS_CHEBYSHEV_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_chebyshev(float largest, fb_term a, fb_term b)
{
    const float difference = fabsf(a.value - b.value);
#ifdef __CUDA_ARCH__
    return fmaxf(difference, largest); /* one instruction there, but a call on the host */
#else
    return difference > largest ? difference : largest;
#endif
}

#endif
