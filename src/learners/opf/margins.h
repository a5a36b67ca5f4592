/* OPF predictions, with how clearly each won. */
#ifndef FB_LEARNERS_OPF_MARGINS_H
#define FB_LEARNERS_OPF_MARGINS_H

#include "methods/trained.h"

/* As fb_trained_predict, for queries in host memory. A query's margin is the least max(cost,
 * distance) over the rows of every class but the winner's, less the winner's. It is 0 on a tie, and
 * infinite if the model has one class. */
fb_status fb_predict_with_margins(const fb_trained *trained, fb_matrix queries,
                                  fb_neighbor *winners, int32_t *labels, float *margins,
                                  fb_context *context, fb_error *error);

#endif
