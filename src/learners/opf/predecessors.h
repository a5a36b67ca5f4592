/* A forest as LibOPF and model files hold it: each row points at the next row on its optimum path
 * to a prototype. Methods need only the costs, and so keep only the tree's edges. */
#ifndef FB_LEARNERS_OPF_PREDECESSORS_H
#define FB_LEARNERS_OPF_PREDECESSORS_H

#include "learners/opf/forest.h"

/* Allocates one predecessor per row: FB_NO_ROW for a prototype, and for every row if there is only
 * one class. Sorts the forest's edges, so that equal forests give equal answers. */
fb_status fb_find_predecessors(fb_forest *forest, uint32_t **predecessors, fb_error *error);

/* The costs along the predecessors, which are rows or FB_NO_ROW. Refuses a cycle. */
fb_status fb_costs_from_predecessors(fb_matrix rows, const uint32_t *predecessors, float *costs,
                                     fb_error *error);

#endif
