/* The statistics behind the tables. What a sample is too small to tell is NaN. */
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

/* The value that Student's t exceeds with probability `tail`, which is at most a half. */
double fb_student_quantile(double tail, size_t freedom);

/* The two-sided p-value of Wilcoxon's signed-rank test, as scipy.stats.wilcoxon gives it by
 * default. Differences are first rounded to 12 decimals, so that 0.81 - 0.80 ties with
 * 0.91 - 0.90. It is 1 if all are zero. Overwrites `differences`. */
double fb_wilcoxon(double *differences, size_t count);

#endif
