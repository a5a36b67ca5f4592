/* Documents grouped by query, and their order under a set of weights. */
#ifndef FB_RANK_QUERIES_H
#define FB_RANK_QUERIES_H

#include "data/dataset.h"

/* Starts as {0}. Free it even after a failure. */
typedef struct {
    size_t count, factors;
    uint32_t *starts; /* query q has the documents from starts[q] up to starts[q + 1] */
    float *values;    /* a row of factors for each document */
    float *labels;    /* higher is better; 0 if the file has none */
    uint32_t *rows;   /* each document's row in its file */
} fb_queries;

static inline size_t fb_queries_documents(const fb_queries *queries)
{
    return queries->count ? queries->starts[queries->count] : 0;
}

size_t fb_queries_longest(const fb_queries *queries);

void fb_queries_free(fb_queries *queries);

/* Groups the rows by qid, in order of first appearance. Refuses a row without one, and with
 * `labelled` a label that is missing or no number. */
fb_status fb_queries_group(const fb_dataset *dataset, bool labelled, fb_queries *queries,
                           fb_error *error);

/* Appends copies of the queries from `first` up to `end`. The narrower side is padded with 0. */
fb_status fb_queries_append(fb_queries *to, const fb_queries *from, size_t first, size_t end,
                            fb_error *error);

/* Factors uniform in [0, 1). A document's label is the number that `weights` scores below it. */
fb_status fb_queries_plant(fb_queries *queries, size_t count, size_t documents, size_t factors,
                           const float *weights, uint64_t seed, fb_error *error);

/* Refuses factors so large that weights of this size could take a score beyond float32. */
fb_status fb_queries_check_range(const fb_queries *queries, float largest_weight, fb_error *error);

typedef struct {
    float score, label;
    uint32_t document;
} fb_ranked;

/* A query's documents by descending score, and then in file order. With `strict`, equal scores go
 * by ascending label first, so that a file sorted by label gives nothing away. */
void fb_queries_order(const fb_queries *queries, size_t query, const float *weights, bool strict,
                      fb_ranked *order);

#endif
