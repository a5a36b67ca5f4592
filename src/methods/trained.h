/* Training and using any method. The studies time these calls, and the library's functions add
 * only a copy of the caller's rows. They check their input. */
#ifndef FB_METHODS_TRAINED_H
#define FB_METHODS_TRAINED_H

#include "methods/method.h"

/* On failure there is nothing to free. */
fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error);

/* Builds the index of a state that was read from a file, for the method and parameters that it has
 * now. */
fb_status fb_trained_restore(fb_trained *trained, fb_context *context, fb_error *error);

/* For learners: indexes the rows on the method's back end. */
fb_status fb_trained_build_index(fb_trained *trained, bool distinct, fb_context *context,
                                 fb_error *error);

static inline bool fb_trained_can(const fb_trained *trained, unsigned ability)
{
    return trained->learner->abilities & ability;
}

/* Entries per query in the answer of fb_trained_search. */
size_t fb_trained_width(const fb_trained *trained);

/* The rows that decide each query's class: for OPF the winner, with its max(cost, distance), and
 * otherwise the nearest. With NULL queries, the kNN graph. */
fb_status fb_trained_search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                            fb_context *context, fb_error *error);

/* fb_trained_search, and then the class of each query. */
fb_status fb_trained_predict(const fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error);

void fb_trained_free(fb_trained *trained);

#endif
