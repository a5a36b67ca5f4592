/* Checks of a method's results against plain, unfiltered distances. A failed check goes into the
 * outcome; the status only says whether checking was possible. */
#ifndef FB_STUDIES_CHECKS_CHECKS_H
#define FB_STUDIES_CHECKS_CHECKS_H

#include "methods/method.h"
#include "studies/study.h"

typedef struct {
    uint64_t seed; /* picks the sampled rows */
    fb_threads threads;
} fb_sampling;

typedef struct {
    double mst_weight, cost_sum;
    size_t prototypes;
} fb_forest_facts;

/* Checks a forest and the winners that it found for `queries`, and states their digests. */
fb_status fb_check_forest(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          fb_sampling sampling, fb_forest_facts *facts, fb_outcome *outcome,
                          fb_error *error);

/* Checks lists of k neighbours among `rows`; with NULL queries, the kNN graph. All lists must be
 * in order, of distinct rows, and sampled ones must hold true distances. If `exact`, sampled lists
 * must be the nearest, and the digest is stated. */
fb_status fb_check_neighbors(fb_metric_id metric, fb_matrix rows, const fb_matrix *queries,
                             size_t k, const fb_neighbor *lists, bool exact, fb_sampling sampling,
                             fb_outcome *outcome, fb_error *error);

/* Checks the lists that kNN-OPF found for `queries`, and states the digest of its model and its
 * predictions. */
fb_status fb_check_density_classifier(const fb_trained *trained, fb_matrix queries,
                                      const fb_neighbor *lists, const int32_t *predicted,
                                      fb_sampling sampling, fb_outcome *outcome, fb_error *error);

/* Checks that clusters are numbered in the order of their first rows, and states their digest. */
void fb_check_clusters(const fb_trained *trained, fb_outcome *outcome);

/* Whether the method is a plain loop, for fb_outcome_reference. */
bool fb_method_is_reference(const fb_method *method);

#endif
