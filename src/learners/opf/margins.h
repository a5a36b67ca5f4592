/* How clearly an OPF prediction won. */
#ifndef FB_LEARNERS_OPF_MARGINS_H
#define FB_LEARNERS_OPF_MARGINS_H

#include "methods/trained.h"

/* For each query, the least max(cost, distance) over the rows of every class but the winner's,
 * less the winner's. It is 0 on a tie, and infinite if the model has one class. */
fb_status fb_find_margins(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          float *margins, fb_context *context, fb_error *error);

#endif
