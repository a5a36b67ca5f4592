/* Random Sample Forest kNN (Meyer, Zola and Pozo): approximate nearest neighbours.
 *
 * A tree splits each node by the hyperplane equidistant from two of its rows, drawn at random.
 * The rows of a leaf are candidates for each other's lists, and for those of the queries that
 * reach it. Exploring then offers each list the neighbours of its members. */
#ifndef FB_INTERFACE_RSFK_H
#define FB_INTERFACE_RSFK_H

#include "index/backend.h"

enum {
    /* Links that exploring follows from each row. Lists are no shorter, however small k is. */
    FB_RSFK_LINKS = 32,
    /* How many of a row's links may lead to rows that list it. */
    FB_RSFK_REVERSE_LINKS = 8
};

static inline fb_status fb_rsfk_check_k(const fb_index_options *options, size_t k, fb_error *error)
{
    if (k == options->k)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "this RSFK index was built for k = %zu, not %zu", options->k,
                   k);
}

#endif
