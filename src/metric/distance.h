/* One distance at a time, on the host, under any metric. */
#ifndef FB_METRIC_DISTANCE_H
#define FB_METRIC_DISTANCE_H

#include "metric/metric.h"

/* The definition, which every exact method matches bit for bit: between two rows as they were
 * given. Not for `precomputed`. */
float fb_distance(fb_metric_id metric, const float *a, const float *b, size_t features);

/* The same from a query to one of the rows, and between two of them, under any metric. */
float fb_distance_to(fb_metric_id metric, fb_matrix rows, const float *query, size_t row);
float fb_distance_between(fb_metric_id metric, fb_matrix rows, size_t a, size_t b);

/* A query, which may be one of the rows itself. */
typedef struct {
    const float *values;
    uint32_t row; /* or FB_NO_ROW */
} fb_query;

static inline fb_query fb_query_at(fb_matrix queries, size_t number, bool are_rows)
{
    return (fb_query){fb_row(queries, number), are_rows ? (uint32_t)number : FB_NO_ROW};
}

static inline float fb_query_distance(fb_metric_id metric, fb_matrix rows, fb_query query,
                                      size_t row)
{
    return query.row == FB_NO_ROW ? fb_distance_to(metric, rows, query.values, row)
                                  : fb_distance_between(metric, rows, query.row, row);
}

/* For the two functions below. */
float fb_measure_formula(fb_metric_id metric, const float *a, const float *b, size_t width);

/* As fb_distance_to and fb_distance_between, for rows and queries that are prepared. */
static inline float fb_measure_to(fb_metric_id metric, fb_matrix rows, const float *query,
                                  size_t row)
{
    if (metric == FB_METRIC_euclidean)
        return fb_euclidean(query, fb_row(rows, row), rows.features);
    if (metric == FB_METRIC_precomputed)
        return fabsf(query[row]); /* -0 would sort last */
    return fb_measure_formula(metric, query, fb_row(rows, row), rows.features);
}

static inline float fb_measure_between(fb_metric_id metric, fb_matrix rows, size_t a, size_t b)
{
    if (metric != FB_METRIC_precomputed)
        return fb_measure_to(metric, rows, fb_row(rows, a), b);
    return a == b ? 0 : fb_measure_to(metric, rows, fb_row(rows, a < b ? a : b), a < b ? b : a);
}

#endif
