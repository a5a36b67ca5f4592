/* What each class would cost a query. */
#ifndef FB_LEARNERS_OPF_CLASS_COSTS_H
#define FB_LEARNERS_OPF_CLASS_COSTS_H

#include "learners/opf/forest.h"
#include "methods/trained.h"

/* For each query and class, the least max(cost, distance) over the rows of that class; infinite
 * for a class that has none. */
fb_status fb_find_class_costs(const fb_trained *trained, const fb_forest *forest, fb_matrix queries,
                              float *costs, fb_context *context, fb_error *error);

#endif
