/* The number of features that differ. */
#ifndef FB_METRIC_FORMULAS_HAMMING_H
#define FB_METRIC_FORMULAS_HAMMING_H

#include "metric/formulas/term.h"

FB_FORMULA float fb_add_hamming(float sum, fb_term a, fb_term b)
{
    return sum + (a.value != b.value ? 1.0F : 0.0F);
}

#endif
