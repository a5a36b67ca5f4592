/* The tails and quantiles that the intervals and tests need. */
#ifndef FB_REPORT_STATS_DISTRIBUTIONS_H
#define FB_REPORT_STATS_DISTRIBUTIONS_H

#include <stddef.h>

/* The value that Student's t exceeds with probability `tail`, which is at most a half. */
double fb_student_quantile(double tail, size_t freedom);

/* The probability that Student's t is further from 0 than `t`. */
double fb_student_two_tails(double t, size_t freedom);

/* The probability that a chi-squared variable exceeds `x`. */
double fb_chi_squared_tail(double x, size_t freedom);

/* The value that the range of `count` standard normal variables exceeds with probability `tail`. */
double fb_normal_range_quantile(double tail, size_t count);

#endif
