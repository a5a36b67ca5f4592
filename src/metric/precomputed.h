/* A matrix of distances in place of features. Entry [lower row, higher row] is a pair's distance,
 * and the diagonal is ignored. */
#ifndef FB_METRIC_PRECOMPUTED_H
#define FB_METRIC_PRECOMPUTED_H

#include "metric/rows.h"

/* Refuses a matrix that is not square, not symmetric to 1e-4 of its largest entry, or has an entry
 * that is negative or not finite. The message names the first such cell. */
fb_status fb_check_distance_matrix(fb_matrix matrix, fb_error *error);

/* The same for the entries of queries, each of which holds its distances to `rows` rows. */
fb_status fb_check_distance_queries(fb_matrix queries, size_t rows, fb_error *error);

#endif
