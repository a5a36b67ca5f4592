#include "report/stats/significance.h"

#include "report/stats/distributions.h"
#include "report/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Counting the sign patterns of n differences takes n^3 steps. */
enum { EXACT_LIMIT = 50 };

/* Ranks are doubled, so that the mean rank of a tie is whole. */
typedef struct {
    size_t doubled[EXACT_LIMIT]; /* of the first differences */
    size_t count, positive_sum;
    double tie_term; /* the sum of t^3 - t over the ties, of t differences each */
} signed_ranks;

static int by_size(const void *left, const void *right)
{
    const double a = fabs(*(const double *)left), b = fabs(*(const double *)right);
    return (a > b) - (a < b);
}

static signed_ranks rank_differences(double *differences, size_t count)
{
    signed_ranks ranks = {0};
    for (size_t i = 0; i < count; i++) {
        const double rounded = round(differences[i] * 1e12);
        if (rounded != 0)
            differences[ranks.count++] = rounded;
    }
    qsort(differences, ranks.count, sizeof *differences, by_size);
    for (size_t first = 0, end = 0; first < ranks.count; first = end) {
        while (end < ranks.count && fabs(differences[end]) == fabs(differences[first]))
            end++;
        const double tied = (double)(end - first);
        ranks.tie_term += tied * tied * tied - tied;
        for (size_t i = first; i < end; i++) {
            if (i < EXACT_LIMIT)
                ranks.doubled[i] = first + end + 1;
            if (differences[i] > 0)
                ranks.positive_sum += first + end + 1;
        }
    }
    return ranks;
}

static double exact_p_value(const signed_ranks *ranks)
{
    /* patterns[s]: how many ways of choosing the signs give the positive ranks the sum s. */
    double patterns[EXACT_LIMIT * (EXACT_LIMIT + 1) + 1] = {1};
    const size_t total = ranks->count * (ranks->count + 1);
    for (size_t i = 0; i < ranks->count; i++) {
        for (size_t sum = total; sum >= ranks->doubled[i]; sum--)
            patterns[sum] += patterns[sum - ranks->doubled[i]];
    }
    double tail = 0;
    for (size_t sum = 0; sum <= ranks->positive_sum && sum <= total - ranks->positive_sum; sum++)
        tail += patterns[sum];
    return fmin(1, ldexp(2 * tail, -(int)ranks->count));
}

static double normal_p_value(const signed_ranks *ranks)
{
    const double n = (double)ranks->count;
    const double variance = (n * (n + 1) * (2 * n + 1) - ranks->tie_term / 2) / 24;
    const double excess = (double)ranks->positive_sum / 2 - n * (n + 1) / 4;
    return erfc(fabs(excess) / sqrt(2 * variance));
}

double fb_wilcoxon(double *differences, size_t count)
{
    if (count == 0)
        return NAN;
    const signed_ranks ranks = rank_differences(differences, count);
    if (ranks.count == 0)
        return 1;
    return ranks.count <= EXACT_LIMIT ? exact_p_value(&ranks) : normal_p_value(&ranks);
}

bool fb_values_tie(double a, double b)
{
    return fabs(a - b) <= 1e-12 * fmax(fabs(a), fabs(b));
}

double fb_corrected_t_test(double *differences, size_t count, double test_over_train)
{
    const fb_estimate sample = fb_estimate_mean(differences, count);
    if (count < 2 || !isfinite(test_over_train))
        return NAN;
    if (sample.sd < 1e-12)
        return fabs(sample.mean) < 1e-12 ? 1 : NAN;
    const double error = sample.sd * sqrt(1 / (double)count + test_over_train);
    return fb_student_two_tails(sample.mean / error, count - 1);
}

static int by_value_at(const void *left, const void *right)
{
    const double a = **(const double *const *)left, b = **(const double *const *)right;
    return (a > b) - (a < b);
}

void fb_holm(fb_arena *arena, const double *p, size_t count, double *corrected)
{
    const double **rising = fb_arena_alloc(arena, count, sizeof *rising);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++) {
        corrected[i] = NAN;
        if (rising && !isnan(p[i]))
            rising[tests++] = &p[i];
    }
    if (tests)
        qsort(rising, tests, sizeof *rising, by_value_at);
    double highest = 0;
    for (size_t i = 0; i < tests; i++) {
        highest = fmax(highest, *rising[i] * (double)(tests - i));
        corrected[rising[i] - p] = fmin(highest, 1);
    }
}

/* Adds one block's ranks to `sums`. Returns the sum of t^3 - t over its ties, of t methods each. */
static double rank_block(const double *values, size_t methods, const double **rising, double *sums)
{
    for (size_t i = 0; i < methods; i++)
        rising[i] = &values[i];
    qsort(rising, methods, sizeof *rising, by_value_at);
    double tie_term = 0;
    for (size_t first = 0, end; first < methods; first = end) {
        for (end = first + 1; end < methods && fb_values_tie(*rising[end], *rising[first]);)
            end++;
        const double tied = (double)(end - first);
        tie_term += tied * tied * tied - tied;
        for (size_t i = first; i < end; i++)
            sums[rising[i] - values] += (double)(methods - end) + (tied + 1) / 2;
    }
    return tie_term;
}

fb_friedman fb_friedman_test(fb_arena *arena, const double *values, size_t blocks, size_t methods)
{
    const double **rising = fb_arena_alloc(arena, methods, sizeof *rising);
    fb_friedman test = {rising ? fb_arena_zero(arena, methods, sizeof(double)) : NULL, NAN, NAN,
                        NAN};
    if (!test.mean_ranks)
        return test;
    const double n = (double)blocks, k = (double)methods;
    double tie_term = 0, squares = 0;
    for (size_t block = 0; block < blocks; block++)
        tie_term += rank_block(values + block * methods, methods, rising, test.mean_ranks);
    for (size_t i = 0; i < methods; i++) {
        test.mean_ranks[i] /= n;
        squares += pow(test.mean_ranks[i] - (k + 1) / 2, 2);
    }
    if (methods < 3)
        return test;
    test.critical_difference =
        fb_normal_range_quantile(0.05, methods) * sqrt(k * (k + 1) / (12 * n));
    const double untied = 1 - tie_term / (n * k * (k * k - 1));
    if (untied > 0) {
        test.statistic = 12 * n / (k * (k + 1)) * squares / untied;
        test.p = fb_chi_squared_tail(test.statistic, methods - 1);
    }
    return test;
}
