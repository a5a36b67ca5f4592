/* The Manhattan distance, over the sum of both rows. */
#ifndef FB_METRIC_FORMULAS_BRAY_CURTIS_H
#define FB_METRIC_FORMULAS_BRAY_CURTIS_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_finish_bray_curtis(float sum, float sum_a, float sum_b)
{
    return fb_quotient(sum, sum_a + sum_b);
}

#endif
