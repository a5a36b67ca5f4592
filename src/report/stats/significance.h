/* Tests of whether methods differ. What a sample cannot tell is NaN. */
#ifndef FB_REPORT_STATS_SIGNIFICANCE_H
#define FB_REPORT_STATS_SIGNIFICANCE_H

#include "core/memory.h"

/* The two-sided p-value of Wilcoxon's signed-rank test on the differences that are not zero: exact
 * for up to 50 of them, ties included, and by the normal law beyond. Differences are first rounded
 * to 12 decimals, so that 0.81 - 0.80 ties with 0.91 - 0.90. It is 1 if all are zero. Overwrites
 * `differences`. */
double fb_wilcoxon(double *differences, size_t count);

/* The two-sided p-value of the corrected resampled t-test (Nadeau and Bengio, 2003), for splits
 * with `test_over_train` test rows to each training row. Sorts `differences`. */
double fb_corrected_t_test(double *differences, size_t count, double test_over_train);

/* Holm's correction (1979) of a family of p-values. Those that are NaN stay so, and do not count.
 */
void fb_holm(fb_arena *arena, const double *p, size_t count, double *corrected);

typedef struct {
    double *mean_ranks;         /* of each method; 1 is the best, and tied methods share ranks */
    double statistic, p;        /* Friedman's, corrected for ties; they take three methods */
    double critical_difference; /* Nemenyi's, at 0.05 */
} fb_friedman;

/* `values` has a row for each of at least one block, and a column for each method. Higher is
 * better. `mean_ranks` is NULL if memory is short. */
fb_friedman fb_friedman_test(fb_arena *arena, const double *values, size_t blocks, size_t methods);

/* Whether two means are equal but for rounding. */
bool fb_values_tie(double a, double b);

#endif
