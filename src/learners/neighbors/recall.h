/* How good an approximate index is, judged on a sample against exact search, and growing one until
 * it is good enough. With NULL queries, all of this is about the kNN graph. */
#ifndef FB_LEARNERS_NEIGHBORS_RECALL_H
#define FB_LEARNERS_NEIGHBORS_RECALL_H

#include "methods/trained.h"

typedef struct {
    double recall;
    size_t lists; /* in the sample */
    const char *exact_method;
    double exact_s; /* a guess, from the sample, at that method's time for all the lists */
} fb_recall_estimate;

/* Judges the lists that the method found. The sample depends only on the seed and their number. */
fb_status fb_recall_judge(const fb_method *method, const fb_params *params, fb_matrix rows,
                          const fb_matrix *queries, const fb_neighbor *found,
                          fb_recall_estimate *estimate, fb_context *context, fb_error *error);

/* Whether the exact method should be about as quick as the search that took `seconds`, or as one
 * that is grown to the recall `wanted`. */
bool fb_recall_favours_exact(const fb_recall_estimate *estimate, double seconds, double wanted);

/* Builds the index again, with more trees and exploring, until that sample's recall is safely at
 * `wanted`, if that is not 0. The report says what it took, and warns if more no longer helps. */
fb_status fb_recall_reach(fb_trained *trained, double wanted, const fb_matrix *queries,
                          fb_context *context, fb_error *error);

/* As fb_trained_fit, which aims the parameter `recall` at the graph, but aims it at the queries. */
fb_status fb_recall_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                        fb_matrix rows, const fb_matrix *queries, fb_context *context,
                        fb_error *error);

#endif
