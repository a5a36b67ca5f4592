/* The steps that the published CPU methods share: one thread, one pair at a time. */
#ifndef FB_LEARNERS_OPF_PUBLISHED_H
#define FB_LEARNERS_OPF_PUBLISHED_H

#include "methods/method.h"

/* Prim's algorithm on the complete graph. Writes rows.rows - 1 edges. */
fb_status fb_opf_prim(fb_matrix rows, fb_edge *edges, fb_error *error);

/* Classifies by walking the rows in cost order, and stopping at the first that costs as much as
 * the best offer so far (Papa et al., 2012). */
fb_status fb_opf_search_in_order(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                                 fb_context *context, fb_error *error);

#endif
