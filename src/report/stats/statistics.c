#include "report/stats/statistics.h"

#include "core/sort.h"
#include "report/stats/distributions.h"

#include <math.h>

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
