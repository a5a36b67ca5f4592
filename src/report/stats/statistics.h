/* Means and their intervals. What a sample is too small to tell is NaN. */
#ifndef FB_REPORT_STATS_STATISTICS_H
#define FB_REPORT_STATS_STATISTICS_H

#include <stddef.h>

typedef struct {
    size_t count;
    double mean, median, least, most;
    double sd;        /* with count - 1 in the denominator */
    double low, high; /* Student's 95% interval of the mean */
} fb_estimate;

/* Sorts `values`, which must be finite. */
fb_estimate fb_estimate_mean(double *values, size_t count);

/* The same for positive ratios, worked out on their logarithms so that halving and doubling weigh
 * alike: `mean` is the geometric mean, and `sd` a factor. Overwrites `ratios`. */
fb_estimate fb_estimate_ratio(double *ratios, size_t count);

typedef struct {
    size_t kept;
    double mean;    /* of those that are kept */
    double squares; /* of the deviations, with the others moved in to the nearest that is kept */
} fb_trimmed;

/* Leaves out the lowest and the highest fifth of at least one value. Overwrites `values`. */
fb_trimmed fb_estimate_trimmed(double *values, size_t count);

#endif
