/* The minimum spanning tree of some rows. graph/linkage.h makes SciPy's matrix of it. */
#ifndef FB_API_TREE_H
#define FB_API_TREE_H

#include "methods/method.h"

/* Refuses a method that cannot find it. */
fb_status fb_tree_check(const fb_method *method, fb_error *error);

/* Writes rows.rows - 1 edges, by (distance, lower row, higher row). */
fb_status fb_tree_find(const fb_method *method, const fb_params *params, fb_matrix rows,
                       fb_edge *edges, fb_context *context, fb_error *error);

#endif
