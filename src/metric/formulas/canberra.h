/* Each absolute difference, over the sum of the two absolute values. */
#ifndef FB_METRIC_FORMULAS_CANBERRA_H
#define FB_METRIC_FORMULAS_CANBERRA_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_canberra(float sum, fb_term a, fb_term b)
{
    return sum + fb_quotient(fabsf(a.value - b.value), fabsf(a.value) + fabsf(b.value));
}

#endif
