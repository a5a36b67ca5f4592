/* Rows and their distances, as plain data. */
#ifndef FB_METRIC_ROWS_H
#define FB_METRIC_ROWS_H

#include "core/error.h"
#include "metric/formulas/term.h"

#include <stdbool.h>
#include <string.h>

#define FB_NO_ROW UINT32_MAX
#define FB_MAX_ROWS ((size_t)INT32_MAX)

FB_FORMULA const float *fb_row(fb_matrix matrix, size_t row)
{
    return matrix.values + row * matrix.features;
}

/* The bits of non-negative floats order as the floats do. */
static inline uint32_t fb_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
