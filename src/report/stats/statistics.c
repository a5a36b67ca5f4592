#include "report/stats/statistics.h"

#include "core/sort.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

fb_estimate fb_estimate_mean(double *values, size_t count)
{
    fb_estimate estimate = {count, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return estimate;
    fb_sort_numbers(values, count);
    estimate.least = values[0];
    estimate.most = values[count - 1];
    estimate.median = (values[(count - 1) / 2] + values[count / 2]) / 2;

    /* Summing offsets keeps the mean of equal values exact, and their deviation zero. */
    double offsets = 0;
    for (size_t i = 0; i < count; i++)
        offsets += values[i] - estimate.median;
    estimate.mean = estimate.median + offsets / (double)count;
    if (count == 1)
        return estimate;

    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - estimate.mean) * (values[i] - estimate.mean);
    estimate.sd = sqrt(squares / (double)(count - 1));
    const double reach = fb_student_quantile(0.025, count - 1) * estimate.sd / sqrt((double)count);
    estimate.low = estimate.mean - reach;
    estimate.high = estimate.mean + reach;
    return estimate;
}

fb_estimate fb_estimate_ratio(double *ratios, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ratios[i] = log(ratios[i]);
    const fb_estimate logs = fb_estimate_mean(ratios, count);
    return (fb_estimate){.count = count,
                         .mean = exp(logs.mean),
                         .median = exp(logs.median),
                         .least = exp(logs.least),
                         .most = exp(logs.most),
                         .sd = exp(logs.sd),
                         .low = exp(logs.low),
                         .high = exp(logs.high)};
}

fb_trimmed fb_estimate_trimmed(double *values, size_t count)
{
    const size_t cut = count / 5;
    fb_sort_numbers(values, count);
    fb_trimmed trimmed = {.kept = count - 2 * cut};
    trimmed.mean = fb_estimate_mean(values + cut, trimmed.kept).mean;
    for (size_t i = 0; i < cut; i++) {
        values[i] = values[cut];
        values[count - 1 - i] = values[count - 1 - cut];
    }
    if (count > 1)
        trimmed.squares = pow(fb_estimate_mean(values, count).sd, 2) * (double)(count - 1);
    return trimmed;
}

/* P(|T| < sqrt(freedom) tan(angle)). For whole degrees of freedom, integrating the density by
 * parts leaves a finite series in the cosine of the angle. */
static double student_within(double angle, size_t freedom)
{
    const bool odd = freedom % 2 == 1;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1, series = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        series += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
}

double fb_student_quantile(double tail, size_t freedom)
{
    if (freedom == 0)
        return NAN;
    double below = 0, above = M_PI_2;
    for (int step = 0; step < 56; step++) {
        const double angle = (below + above) / 2;
        if (student_within(angle, freedom) < 1 - 2 * tail)
            below = angle;
        else
            above = angle;
    }
    return sqrt((double)freedom) * tan(below);
}

/* The largest samples for which SciPy counts sign patterns: without ties or zeros, and with. */
enum { EXACT_LIMIT = 50, EXACT_LIMIT_TIED = 13 };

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
    const bool tied = ranks.tie_term > 0 || ranks.count < count;
    const size_t limit = tied ? EXACT_LIMIT_TIED : EXACT_LIMIT;
    return count <= limit ? exact_p_value(&ranks) : normal_p_value(&ranks);
}
