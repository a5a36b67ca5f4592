/* The sum of absolute differences. */
#ifndef FB_METRIC_FORMULAS_MANHATTAN_H
#define FB_METRIC_FORMULAS_MANHATTAN_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_manhattan(float sum, fb_term a, fb_term b)
{
    return sum + fabsf(a.value - b.value);
}

#endif
