/* Recall: the share of reported neighbours that are no farther than the true k-th nearest. It is
 * judged by distance, so that either row of a tie is right. */
#ifndef FB_LEARNERS_NEIGHBORS_TRUTH_H
#define FB_LEARNERS_NEIGHBORS_TRUTH_H

#include "index/index.h"

/* The exact answer for a sample of the queries. Starts as {0}; the matrices are borrowed. */
typedef struct {
    fb_metric_id metric;
    fb_matrix rows, queries;
    bool graph;
    size_t k, count;
    uint32_t *sample;
    float *sampled; /* those queries' values */
    float *limits;  /* and their k-th distances */
    double build_s, search_s;
} fb_truth;

/* Samples `wanted` queries, or for 0 all. With NULL queries, of the kNN graph. Free the truth even
 * on failure. `on_gpu` needs a started GPU, and changes only how long the answer takes. */
fb_status fb_truth_find(fb_truth *truth, fb_metric_id metric, fb_matrix rows,
                        const fb_matrix *queries, size_t k, size_t wanted, uint64_t seed,
                        bool on_gpu, fb_context *context, fb_error *error);

static inline fb_matrix fb_truth_sampled(const fb_truth *truth)
{
    return (fb_matrix){truth->sampled, truth->count, truth->rows.features};
}

/* The right neighbours in the list of sampled query number `i`. No row may repeat in it. Its
 * distances are not taken on trust. */
size_t fb_truth_count_right(const fb_truth *truth, size_t i, const fb_neighbor *list);

/* The sample's recall, from the lists of all the queries. */
double fb_truth_recall(const fb_truth *truth, const fb_neighbor *lists);

void fb_truth_free(fb_truth *truth);

#endif
