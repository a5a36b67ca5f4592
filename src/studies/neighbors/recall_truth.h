/* Recall: the share of reported neighbours that are no farther than the true k-th nearest. It is
 * judged by distance, so that either row of a tie is right. */
#ifndef FB_STUDIES_NEIGHBORS_RECALL_TRUTH_H
#define FB_STUDIES_NEIGHBORS_RECALL_TRUTH_H

#include "index/index.h"

/* The exact answer for a sample of the queries. Starts as {0}; the matrices are borrowed. */
typedef struct {
    fb_metric_id metric;
    fb_matrix rows, queries;
    bool graph;
    size_t k, count;
    uint32_t *sample;
    float *limits; /* each sampled query's k-th distance */
} fb_truth;

/* Samples `wanted` queries, or for 0 all. With NULL queries, of the kNN graph. Free the truth even
 * on failure. `on_gpu` needs a started GPU, and changes only how long the answer takes. */
fb_status fb_truth_find(fb_truth *truth, fb_metric_id metric, fb_matrix rows,
                        const fb_matrix *queries, size_t k, size_t wanted, uint64_t seed,
                        bool on_gpu, fb_context *context, fb_error *error);

/* `lists` must have passed fb_check_neighbors. Their distances are not taken on trust. */
double fb_truth_recall(const fb_truth *truth, const fb_neighbor *lists);

void fb_truth_free(fb_truth *truth);

#endif
