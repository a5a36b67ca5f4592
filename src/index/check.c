/* The input checks that all methods rely on. */
#include "core/memory.h"
#include "core/text.h"
#include "index/index.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Widens the box [low, high] to hold every row. */
static fb_status enclose(fb_matrix rows, const char *what, float *restrict low,
                         float *restrict high, fb_error *error)
{
    for (size_t row = 0; row < rows.rows; row++) {
        const float *values = fb_row(rows, row);
        int finite = 1;
        for (size_t f = 0; f < rows.features; f++) {
            finite &= fabsf(values[f]) <= FLT_MAX;
            low[f] = values[f] < low[f] ? values[f] : low[f];
            high[f] = values[f] > high[f] ? values[f] : high[f];
        }
        for (size_t f = 0; !finite && f < rows.features; f++) {
            if (!isfinite(values[f]))
                return FB_FAIL(error, FB_INVALID,
                               "%s %zu, feature %zu is %s; only finite values have a distance",
                               what, row + 1, f + 1, isnan(values[f]) ? "NaN" : "infinite");
        }
    }
    return FB_OK;
}

/* Rounding is monotonic, so no pair in the box is further apart than its two corners. */
static fb_status check_span(const float *low, const float *high, size_t features, fb_error *error)
{
    if (isfinite(fb_distance(low, high, features)))
        return FB_OK;
    size_t widest = 0;
    for (size_t f = 1; f < features; f++) {
        if ((double)high[f] - low[f] > (double)high[widest] - low[widest])
            widest = f;
    }
    return FB_FAIL(error, FB_INVALID,
                   "feature %zu spans %g to %g, so a squared distance could overflow float32; "
                   "scale the data down",
                   widest + 1, low[widest], high[widest]);
}

fb_status fb_check_rows(fb_matrix base, const fb_matrix *queries, fb_error *error)
{
    if (base.rows == 0 || base.features == 0)
        return FB_FAIL(error, FB_INVALID, "the data has no %s", base.rows ? "features" : "rows");
    if (base.rows > FB_MAX_ROWS || (queries && queries->rows > FB_MAX_ROWS))
        return FB_FAIL(error, FB_INVALID, "the limit is %zu rows", FB_MAX_ROWS);
    if (queries && queries->features != base.features)
        return FB_FAIL(error, FB_INVALID,
                       "the queries have %zu features, but the training rows have %zu",
                       queries->features, base.features);
    float *low = fb_alloc(base.features, 2 * sizeof *low);
    if (!low)
        return FB_OUT_OF_MEMORY(error);
    float *high = low + base.features;
    memcpy(low, base.values, base.features * sizeof *low);
    memcpy(high, base.values, base.features * sizeof *high);
    fb_status status = enclose(base, "row", low, high, error);
    if (status == FB_OK && queries)
        status = enclose(*queries, "query", low, high, error);
    if (status == FB_OK)
        status = check_span(low, high, base.features, error);
    free(low);
    return status;
}

fb_status fb_check_kernel_name(const char *const *names, const char *kernel, fb_error *error)
{
    if (!kernel || !*kernel)
        return FB_OK;
    fb_speller speller = {.typed = kernel};
    for (; *names; names++) {
        if (strcmp(*names, kernel) == 0)
            return FB_OK;
        fb_speller_offer(&speller, *names);
    }
    return FB_FAIL(error, FB_INVALID, "unknown kernel '%s'; did you mean '%s'?", kernel,
                   speller.nearest);
}
