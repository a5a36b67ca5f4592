/* Each squared difference, over the sum of the two values. */
#ifndef FB_METRIC_FORMULAS_SQUARED_CHI_SQUARE_H
#define FB_METRIC_FORMULAS_SQUARED_CHI_SQUARE_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_squared_chi_square(float sum, fb_term a, fb_term b)
{
    return sum + fb_quotient((a.value - b.value) * (a.value - b.value), a.value + b.value);
}

#endif
