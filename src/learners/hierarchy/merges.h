/* The hierarchy that single linkage and HDBSCAN cut into clusters. */
#ifndef FB_LEARNERS_HIERARCHY_MERGES_H
#define FB_LEARNERS_HIERARCHY_MERGES_H

#include "graph/linkage.h"
#include "methods/trained.h"

/* Builds the index, and links the tree of fb_reachability_tree; for 1 sample that is the minimum
 * spanning tree. Free the merges in any case. */
fb_status fb_find_merges(fb_trained *trained, size_t samples, fb_merge **merges,
                         fb_context *context, fb_error *error);

#endif
