/* The minimum spanning tree under the mutual reachability distance (Campello, Moulavi and Sander,
 * 2013): the greatest of a pair's distance and the core distances of both rows. */
#ifndef FB_GRAPH_REACHABILITY_H
#define FB_GRAPH_REACHABILITY_H

#include "index/index.h"

/* A row's core distance is that to the last of its `samples` nearest rows, counting itself.
 * `samples` is from 1 to the number of rows. The edges are as fb_spanning_tree's. */
fb_status fb_reachability_tree(const fb_index *index, size_t samples, fb_edge *edges,
                               fb_context *context, fb_error *error);

#endif
