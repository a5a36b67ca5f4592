/* The chi-square distance as LibOPF defines it: between the rows' shares, weighted by their values.
 */
#ifndef FB_METRIC_FORMULAS_CHI_SQUARE_H
#define FB_METRIC_FORMULAS_CHI_SQUARE_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_chi_square(float sum, fb_term a, fb_term b)
{
    const float difference = a.share - b.share;
    return sum + fb_divide(difference * difference, (a.value + b.value) + 1e-9F);
}

FB_FORMULA float fb_finish_chi_square(float sum, float tail_a, float tail_b)
{
    (void)tail_a, (void)tail_b;
    return sqrtf(sum);
}

#endif
