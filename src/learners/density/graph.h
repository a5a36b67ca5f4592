/* The weighted kNN graph under OPF clustering and kNN-OPF. One search serves every k up to k_max.
 */
#ifndef FB_LEARNERS_DENSITY_GRAPH_H
#define FB_LEARNERS_DENSITY_GRAPH_H

#include "methods/trained.h"

/* Each query's k_max nearest rows, nearest first. */
typedef struct {
    size_t count, k_max;
    uint32_t *rows; /* these two are followed by FB_LANES zeros */
    double *weights;
    double *heaviest; /* by place in a list, the greatest weight there */
} fb_weighted_lists;

/* A pass over a list takes this many weights at a time. */
enum { FB_LANES = 4 };

static inline void fb_prefetch_list(const void *list, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t offset = 0; offset < bytes + CACHE_LINE - 1; offset += CACHE_LINE)
        __builtin_prefetch((const char *)list + (offset < bytes ? offset : bytes - 1));
}

/* LibOPF takes the logarithm of the squared Euclidean distance, and any other as it is. */
double fb_arc_weight(const fb_metric *metric, float distance);

/* Builds the index, and the lists of its own rows for the parameter `k_max`. */
fb_status fb_density_graph(fb_trained *trained, fb_weighted_lists *graph, fb_context *context,
                           fb_error *error);

/* The lists of other rows. Both functions leave lists to free when they fail. */
fb_status fb_weighted_search(const fb_trained *trained, const fb_matrix *queries, size_t k_max,
                             fb_weighted_lists *lists, fb_context *context, fb_error *error);

void fb_weighted_lists_free(fb_weighted_lists *lists);

#endif
