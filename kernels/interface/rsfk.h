/* Random Sample Forest kNN (Meyer, Zola and Pozo): approximate nearest neighbours.
 *
 * A tree splits each node by the hyperplane equidistant from two of its rows, drawn at random.
 * The rows of a leaf are candidates for each other's lists, and for those of the queries that
 * reach it. Exploring then offers each list the neighbours of its members. */
#ifndef FB_INTERFACE_RSFK_H
#define FB_INTERFACE_RSFK_H

#include "core/trace.h"
#include "index/distance.h"

enum {
    /* Links that exploring follows from each row. Lists are no shorter, however small k is. */
    FB_RSFK_LINKS = 32,
    /* How many of a row's links may lead to rows that list it. */
    FB_RSFK_REVERSE_LINKS = 8
};

typedef struct {
    size_t k, trees, leaf_size, explore;
    uint64_t seed;
    size_t threads;     /* 0: all */
    const char *kernel; /* a code path to force; "": the best one for this machine and data */
} fb_rsfk_options;

typedef struct fb_rsfk_backend {
    /* The rows are borrowed. On failure `*index` is NULL. */
    fb_status (*build)(fb_matrix rows, const fb_rsfk_options *options, void **index,
                       fb_trace *trace, fb_error *error);

    /* k distinct rows per query, with exact distances, ordered by (distance, row). With NULL
     * queries, the kNN graph. There must be k rows to find. */
    fb_status (*search)(void *index, const fb_matrix *queries, fb_neighbor *found, fb_trace *trace,
                        fb_error *error);

    /* Takes NULL too. */
    void (*release)(void *index);
} fb_rsfk_backend;

extern const fb_rsfk_backend fb_rsfk_cpu_backend;

#endif
