/* A density for each row, estimated from its k nearest, and the rule that labels a new row. */
#ifndef FB_LEARNERS_DENSITY_DENSITY_H
#define FB_LEARNERS_DENSITY_DENSITY_H

#include "learners/density/graph.h"

/* Densities of training rows run from 1 to this. */
#define FB_MOST_DENSITY 1000.0

typedef struct {
    double width;     /* of the kernel exp(-weight / width) */
    double low, high; /* the least and the greatest raw density of a training row */
} fb_density_scale;

fb_density_scale fb_find_densities(const fb_weighted_lists *graph, size_t k, double *densities);

/* The density of a new row, whose k nearest training rows have these weights. */
double fb_new_density(fb_density_scale scale, const double *weights, size_t k);

/* What a training row offers a new row. The greatest offer wins, and of equals the nearest. */
static inline double fb_density_offer(double value, double new_density)
{
    return value < new_density ? value : new_density;
}

/* The training row that labels a new row. */
uint32_t fb_density_winner(fb_density_scale scale, const double *values, const uint32_t *rows,
                           const double *weights, size_t k);

#endif
