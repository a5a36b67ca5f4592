/* The input checks that all engines rely on. Any subset of rows that pass passes too. */
#ifndef FB_METRIC_CHECK_H
#define FB_METRIC_CHECK_H

#include "core/threads.h"
#include "metric/metric.h"

/* Refuses an empty base, too many rows, and queries of another width. `queries` may be NULL. */
fb_status fb_check_shape(fb_matrix base, const fb_matrix *queries, fb_error *error);

/* That, and NaN, infinity, values for which the metric is undefined, and values so large that a
 * distance could overflow float32. */
fb_status fb_check_rows(const fb_metric *metric, fb_matrix base, const fb_matrix *queries,
                        fb_error *error);

/* The largest absolute value, or NaN if there is one. */
float fb_magnitude(fb_matrix rows, fb_threads threads);

/* Whether all rows of that magnitude pass, so that none need be read. */
bool fb_magnitude_suffices(const fb_metric *metric, size_t features, float magnitude);

/* As fb_check_rows, given the magnitude of both matrices. With queries, the base must have passed
 * already, and is read again only if the magnitude is huge. */
fb_status fb_check_magnitude(const fb_metric *metric, fb_matrix base, const fb_matrix *queries,
                             float magnitude, fb_error *error);

#endif
