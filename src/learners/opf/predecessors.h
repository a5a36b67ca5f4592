/* A forest as LibOPF and model files hold it: each row points at the next row on its optimum path
 * to a prototype. */
#ifndef FB_LEARNERS_OPF_PREDECESSORS_H
#define FB_LEARNERS_OPF_PREDECESSORS_H

#include "learners/opf/forest.h"

/* From the edges and prototypes, for a forest whose costs were not found by fb_forest_propagate.
 * A predecessor is FB_NO_ROW for a prototype, and for every row if there is only one class. */
fb_status fb_find_predecessors(fb_forest *forest, fb_context *context, fb_error *error);

/* The costs along the predecessors, which are rows or FB_NO_ROW. Refuses a cycle. */
fb_status fb_costs_from_predecessors(fb_metric_id metric, fb_matrix rows,
                                     const uint32_t *predecessors, float *costs, fb_error *error);

#endif
