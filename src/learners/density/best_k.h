/* Choosing k by trial. */
#ifndef FB_LEARNERS_DENSITY_BEST_K_H
#define FB_LEARNERS_DENSITY_BEST_K_H

#include "learners/density/forest.h"

/* Higher is better. Several threads call it at once. False without memory. */
typedef bool fb_forest_judge(const fb_density_forest *forest, const void *user, double *merit);

typedef struct {
    size_t k;
    double merit;
} fb_best_k;

/* Grows the forest of every k up to the graph's k_max, and keeps the first that is best. */
fb_status fb_find_best_k(const fb_weighted_lists *graph, fb_forest_judge *judge, const void *user,
                         fb_best_k *best, fb_context *context, fb_error *error);

#endif
