/* The largest absolute difference. */
#ifndef FB_METRIC_FORMULAS_CHEBYSHEV_H
#define FB_METRIC_FORMULAS_CHEBYSHEV_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_chebyshev(float largest, fb_term a, fb_term b)
{
    const float difference = fabsf(a.value - b.value);
    return difference > largest ? difference : largest;
}

#endif
