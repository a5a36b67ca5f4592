/* Who computes the queries of index.h. A new back end is a file that defines an fb_backend, and a
 * row in backends/backends.c. */
#ifndef FB_INDEX_BACKEND_H
#define FB_INDEX_BACKEND_H

#include "index/index.h"

/* Plain data, so that it can be sent to a rank as it is. {0} is Euclidean, and leaves every choice
 * to the back end. */
typedef struct {
    fb_metric_id metric;
    fb_metric_id prepare_as; /* see `prepares_rows` */
    bool by_formula;         /* never reduce the metric to the Euclidean one */
    char kernel[32];         /* an instruction set or GPU kernel to force */
    char route[64];          /* ways of searching to force, joined by '+' */
    bool distinct;           /* the back end may leave out rows that repeat an earlier one */
    bool shard;              /* on ranks: divide the rows among them in place of copying them */

    /* An approximate index is built for one k. */
    size_t k, trees, leaf_size, explore;
    uint64_t seed;
} fb_index_options;

typedef struct {
    const char *name;
    bool gpu;
    /* Its `build` finds the magnitude and calls fb_check_magnitude, which spares the host a pass.
     */
    bool checks_rows;

    /* A back end gets rows and queries that are prepared for its metric (index/prepared.h). */
    bool prefers_euclidean; /* it is faster for that metric, so others are reduced to it */
    bool only_euclidean;    /* it is approximate, and takes that and `cosine` alone */
    /* Unless options->prepare_as is Euclidean, this one gets them as they were given, and prepares
     * them for that metric itself. Its `build` then fails with FB_INVALID unless every value passes
     * fb_is_ordinary, and the host takes over. */
    bool prepares_rows;

    /* Optional. Refuses options such as an unknown kernel. It must not touch a device. */
    fb_status (*check)(const fb_index_options *options, fb_error *error);

    /* Fills in the head but for the magnitude. On failure there is nothing to free. */
    fb_status (*build)(fb_matrix rows, const fb_index_options *options, fb_index **index,
                       fb_context *context, fb_error *error);
} fb_backend;

/* Refuses options that the back end does not take. It touches no device. */
fb_status fb_backend_check(const fb_backend *backend, const fb_index_options *options,
                           fb_error *error);

/* Refuses a kernel name that is neither empty nor among `names`, which end in NULL. */
fb_status fb_check_kernel_name(const char *const *names, const char *kernel, fb_error *error);

/* The same for each word of a route. */
fb_status fb_check_route(const char *const *names, const char *route, fb_error *error);

bool fb_route_has(const char *route, const char *word);

#endif
