#include "learners/density/density.h"

#include "learners/density/sums.h"

#include <math.h>

static double kernel_sum(const double *weights, size_t k, double width)
{
    double sum = 0;
    for (size_t i = 0; i < k; i++)
        sum += exp(-weights[i] / width);
    return sum;
}

static double rescale(fb_density_scale scale, double raw)
{
    if (scale.high == scale.low)
        return FB_MOST_DENSITY;
    return (FB_MOST_DENSITY - 1) * (raw - scale.low) / (scale.high - scale.low) + 1;
}

/* LibOPF divides a training row's sum by k + 1, and a new row's by k. */
fb_density_scale fb_find_densities(const fb_weighted_lists *graph, size_t k, double *densities)
{
    const double heaviest = graph->heaviest[k - 1];
    fb_density_scale scale = {heaviest > 0 ? 2 * heaviest / 9 : 1, INFINITY, 0};
    fb_sum_kernels(graph, k, scale.width, densities);
    for (size_t row = 0; row < graph->count; row++) {
        const double raw = densities[row] /= (double)(k + 1);
        scale.low = raw < scale.low ? raw : scale.low;
        scale.high = raw > scale.high ? raw : scale.high;
    }
    for (size_t row = 0; row < graph->count; row++)
        densities[row] = rescale(scale, densities[row]);
    return scale;
}

double fb_new_density(fb_density_scale scale, const double *weights, size_t k)
{
    return rescale(scale, kernel_sum(weights, k, scale.width) / (double)k);
}

uint32_t fb_density_winner(fb_density_scale scale, const double *values, const uint32_t *rows,
                           const double *weights, size_t k)
{
    const double density = fb_new_density(scale, weights, k);
    uint32_t winner = rows[0];
    for (size_t i = 1; i < k && values[winner] < density; i++)
        winner = values[rows[i]] > values[winner] ? rows[i] : winner;
    return winner;
}
