/* The two passes over the first k arcs of every row, which are made for each k. */
#ifndef FB_LEARNERS_DENSITY_SUMS_H
#define FB_LEARNERS_DENSITY_SUMS_H

#include "learners/density/graph.h"

/* For each row, the sum of exp(-weight / width). No weight may exceed 4.5 widths. */
void fb_sum_kernels(const fb_weighted_lists *graph, size_t k, double width, double *sums);

/* An arc's affinity is 1 / weight, or 0 if it has no weight. */
typedef struct {
    double all;
    double outer; /* of the arcs that end under another root */
} fb_affinities;

/* Adds each arc to the root of the row that it leaves. */
void fb_sum_affinities(const fb_weighted_lists *graph, size_t k, const uint32_t *roots,
                       fb_affinities *by_root);

#endif
