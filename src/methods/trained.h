/* Training and using any method. The studies time these calls, and the library's functions add
 * only a copy of the caller's rows. They check their input. */
#ifndef FB_METHODS_TRAINED_H
#define FB_METHODS_TRAINED_H

#include "methods/method.h"
#include "methods/rows.h"

#include <stdio.h>

/* On failure there is nothing to free. */
fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error);

/* The same, with the evaluation rows or the unlabelled rows of a learner that takes them. They
 * are read only during the call. `extra` may be NULL, and unlabelled rows may number 0. */
fb_status fb_trained_fit_with(fb_trained *trained, const fb_method *method, const fb_params *params,
                              fb_matrix rows, const int32_t *labels, const fb_extra_rows *extra,
                              fb_context *context, fb_error *error);

/* Builds the index of a state that was read from a file, for the method and parameters that it has
 * now. */
fb_status fb_trained_restore(fb_trained *trained, fb_context *context, fb_error *error);

/* For learners: indexes the rows on the method's back end. */
fb_status fb_trained_build_index(fb_trained *trained, bool distinct, fb_context *context,
                                 fb_error *error);

/* The same for a learner that needs only neighbour lists. It gets them from fb_trained_lists. */
fb_status fb_trained_index_lists(fb_trained *trained, fb_context *context, fb_error *error);

/* The k nearest rows of each query or, with NULL queries, the kNN graph. */
fb_status fb_trained_lists(const fb_trained *trained, const fb_matrix *queries, size_t k,
                           fb_neighbor *lists, fb_context *context, fb_error *error);

/* The same as fb_trained_build_index for a learner that asks only for the cheapest row. It also
 * builds the costs, which are borrowed. */
fb_status fb_trained_index_costs(fb_trained *trained, const float *costs, fb_context *context,
                                 fb_error *error);

/* For learners: the two texts of their report. */
#define fb_trained_summarise(trained, ...)                                                         \
    snprintf((trained)->report.summary, sizeof(trained)->report.summary, __VA_ARGS__)
#define fb_trained_warn(trained, ...)                                                              \
    snprintf((trained)->report.warning, sizeof(trained)->report.warning, __VA_ARGS__)

static inline bool fb_trained_can(const fb_trained *trained, unsigned ability)
{
    return trained->learner->abilities & ability;
}

/* Refuses a learner that has no model. The functions below need one. */
fb_status fb_learner_check_predicts(const fb_learner *learner, fb_error *error);

/* Entries per query in the answer of fb_trained_search. */
size_t fb_trained_width(const fb_trained *trained);

/* The rows that decide each query's class: for OPF the winner, with its max(cost, distance), and
 * otherwise the nearest. With NULL queries, the kNN graph. */
fb_status fb_trained_search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                            fb_context *context, fb_error *error);

/* fb_trained_search, and then the class of each query. */
fb_status fb_trained_predict(const fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error);

/* After fb_trained_predict: a score for each query and class. A query's scores sum to 1, and its
 * label's is above every other, if only by the last bit. */
fb_status fb_trained_score(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                           const int32_t *labels, float *scores, fb_context *context,
                           fb_error *error);

void fb_trained_free(fb_trained *trained);

#endif
