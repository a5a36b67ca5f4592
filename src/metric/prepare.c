#include "metric/prepare.h"

#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    const fb_metric *metric;
    fb_matrix given;
    fb_prepared *prepared;
} preparation;

static void prepare_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const preparation *job = state;
    const size_t features = job->given.features, width = job->prepared->rows.features;
    const unsigned traits = job->metric->traits;
    int ordinary = 1;
    for (size_t row = first; row < end; row++) {
        const float *given = fb_row(job->given, row), *made = fb_row(job->prepared->rows, row);
        if (job->prepared->copy)
            fb_prepare_row(job->metric->form, given, features, job->prepared->copy + row * width);
        for (size_t f = 0; f < features; f++)
            ordinary &= fb_is_ordinary(traits, given[f], made[f]);
    }
    if (!ordinary)
        __atomic_store_n(&job->prepared->ordinary, false, __ATOMIC_RELAXED);
}

fb_status fb_prepare(const fb_metric *metric, fb_matrix rows, fb_threads threads,
                     fb_prepared *prepared, fb_error *error)
{
    *prepared = (fb_prepared){rows, NULL, true};
    if (metric->form != FB_AS_GIVEN) {
        const size_t width = fb_prepared_width(metric->form, rows.features);
        prepared->copy = fb_alloc(rows.rows, width * sizeof(float));
        if (!prepared->copy)
            return FB_OUT_OF_MEMORY(error);
        prepared->rows = (fb_matrix){prepared->copy, rows.rows, width};
    }
    preparation job = {metric, rows, prepared};
    fb_parallel_for(threads, rows.rows, fb_grain(rows.features), prepare_rows, &job);
    return FB_OK;
}

static float without_tiny(float value)
{
    return fabsf(value) < FB_ORDINARY_LEAST_UNIT ? 0 : value;
}

static int compare_coarsely(const void *first, const void *second, void *matrix)
{
    const fb_matrix rows = *(const fb_matrix *)matrix;
    const float *a = fb_row(rows, *(const uint32_t *)first);
    const float *b = fb_row(rows, *(const uint32_t *)second);
    for (size_t f = 0; f < rows.features; f++) {
        if (without_tiny(a[f]) != without_tiny(b[f]))
            return without_tiny(a[f]) < without_tiny(b[f]) ? -1 : 1;
    }
    return 0;
}

/* Halving rounds only below 2^-125. Rows that differ in a value of 2^-36 or more are 2^-60 apart,
 * so any query is at least 2^-122 from one of them, and the rows nearer than that are all equal. */
bool fb_halving_keeps_order(fb_matrix unit_rows)
{
    uint32_t *order = fb_alloc(unit_rows.rows, sizeof *order);
    if (!order)
        return false;
    for (uint32_t row = 0; row < unit_rows.rows; row++)
        order[row] = row;
    qsort_r(order, unit_rows.rows, sizeof *order, compare_coarsely, &unit_rows);
    bool keeps = true;
    for (size_t i = 1; keeps && i < unit_rows.rows; i++) {
        if (compare_coarsely(&order[i - 1], &order[i], &unit_rows) != 0)
            continue;
        const float *a = fb_row(unit_rows, order[i - 1]), *b = fb_row(unit_rows, order[i]);
        for (size_t f = 0; f < unit_rows.features; f++)
            keeps &= a[f] == b[f];
    }
    free(order);
    return keeps;
}
