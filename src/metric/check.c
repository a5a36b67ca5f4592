#include "metric/check.h"

#include "core/memory.h"
#include "metric/distance.h"
#include "metric/precomputed.h"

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

static fb_status check_domain(const fb_metric *metric, fb_matrix rows, const char *what,
                              fb_error *error)
{
    for (size_t row = 0; (metric->traits & FB_NO_NEGATIVES) && row < rows.rows; row++) {
        const float *values = fb_row(rows, row);
        int negative = 0, positive = 0;
        for (size_t f = 0; f < rows.features; f++) {
            negative |= values[f] < 0;
            positive |= values[f] > 0;
        }
        for (size_t f = 0; negative; f++) {
            if (values[f] < 0)
                return FB_FAIL(error, FB_INVALID,
                               "%s %zu, column %zu of the features is %g, but %s is undefined for "
                               "negative values; shift the data, or choose another metric",
                               what, row + 1, f + 1, values[f], metric->name);
        }
        if (!positive && (metric->traits & FB_NO_ZERO_ROWS))
            return FB_FAIL(error, FB_INVALID,
                           "%s %zu is zero in every column, but %s divides a row by its sum; "
                           "remove the row, or choose another metric",
                           what, row + 1, metric->name);
    }
    return FB_OK;
}

/* No sum of two rows' values exceeds this. */
static fb_status check_sums(const fb_metric *metric, const float *low, const float *high,
                            size_t features, fb_error *error)
{
    float sum = 0;
    for (size_t f = 0; f < features; f++) {
        const float most = fmaxf(-low[f], high[f]);
        sum += 2 * most;
        if (!isfinite(sum))
            return FB_FAIL(error, FB_INVALID,
                           "feature %zu reaches %g, so the sums in %s could overflow float32; "
                           "scale the data down",
                           f + 1, most, metric->name);
    }
    return FB_OK;
}

/* Rounding is monotonic, so no difference in the box exceeds that of its two corners. */
static fb_status check_span(const fb_metric *metric, const float *low, const float *high,
                            size_t features, fb_error *error)
{
    if (metric->traits & (FB_ADDS_VALUES | FB_DIVIDES))
        FB_TRY(check_sums(metric, low, high, features, error));
    if (isfinite(fb_distance(metric->id, low, high, features)))
        return FB_OK;
    size_t widest = 0;
    for (size_t f = 1; f < features; f++) {
        if ((double)high[f] - low[f] > (double)high[widest] - low[widest])
            widest = f;
    }
    return FB_FAIL(error, FB_INVALID,
                   "feature %zu spans %g to %g, so a %sdistance could overflow float32; "
                   "scale the data down",
                   widest + 1, low[widest], high[widest], metric == FB_EUCLIDEAN ? "squared " : "");
}

fb_status fb_check_shape(fb_matrix base, const fb_matrix *queries, fb_error *error)
{
    if (base.rows == 0 || base.features == 0)
        return FB_FAIL(error, FB_INVALID, "the data has no %s", base.rows ? "features" : "rows");
    if (base.rows > FB_MAX_ROWS || (queries && queries->rows > FB_MAX_ROWS))
        return FB_FAIL(error, FB_INVALID, "the limit is %zu rows", FB_MAX_ROWS);
    if (queries && queries->features != base.features)
        return FB_FAIL(error, FB_INVALID,
                       "the queries have %zu features, but the training rows have %zu",
                       queries->features, base.features);
    return FB_OK;
}

fb_status fb_check_rows(const fb_metric *metric, fb_matrix base, const fb_matrix *queries,
                        fb_error *error)
{
    if (metric == FB_PRECOMPUTED) {
        FB_TRY(fb_check_shape(base, NULL, error));
        FB_TRY(fb_check_distance_matrix(base, error));
        return queries ? fb_check_distance_queries(*queries, base.rows, error) : FB_OK;
    }
    FB_TRY(fb_check_shape(base, queries, error));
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
        status = check_domain(metric, base, "row", error);
    if (status == FB_OK && queries)
        status = check_domain(metric, *queries, "query row", error);
    if (status == FB_OK)
        status = check_span(metric, low, high, base.features, error);
    free(low);
    return status;
}

typedef struct {
    const float *values;
    int32_t largest; /* as bits, among which NaN is above infinity */
} magnitude_pass;

static void widen(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    magnitude_pass *pass = state;
    int32_t own = 0;
    for (size_t i = first; i < end; i++) {
        const int32_t bits = (int32_t)(fb_float_bits(pass->values[i]) & INT32_MAX);
        own = bits > own ? bits : own;
    }
    int32_t seen = __atomic_load_n(&pass->largest, __ATOMIC_RELAXED);
    while (own > seen && !__atomic_compare_exchange_n(&pass->largest, &seen, own, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

float fb_magnitude(fb_matrix rows, fb_threads threads)
{
    magnitude_pass pass = {rows.values, 0};
    fb_parallel_for(threads, rows.rows * rows.features, 1 << 17, widen, &pass);
    float largest;
    memcpy(&largest, &pass.largest, sizeof largest);
    return largest;
}

/* No large term exceeds (2 magnitude)^2, and a rounded sum at most doubles the true one. */
static bool cannot_overflow(size_t features, float magnitude)
{
    return 16.0 * magnitude * magnitude * (double)features < FLT_MAX;
}

bool fb_magnitude_suffices(const fb_metric *metric, size_t features, float magnitude)
{
    return !(metric->traits & FB_NO_NEGATIVES) && cannot_overflow(features, magnitude);
}

fb_status fb_check_magnitude(const fb_metric *metric, fb_matrix base, const fb_matrix *queries,
                             float magnitude, fb_error *error)
{
    if (metric == FB_PRECOMPUTED && queries)
        return fb_check_distance_queries(*queries, base.rows, error);
    if (metric == FB_PRECOMPUTED || !cannot_overflow(base.features, magnitude))
        return fb_check_rows(metric, base, queries, error);
    FB_TRY(fb_check_shape(base, queries, error));
    return check_domain(metric, queries ? *queries : base, queries ? "query row" : "row", error);
}
