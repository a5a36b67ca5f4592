#ifndef FB_GRAPH_SORT_EDGES_H
#define FB_GRAPH_SORT_EDGES_H

#include "core/threads.h"
#include "index/neighbor.h"

/* By (distance, lower row, higher row). Few edges, or a lack of memory, leave it to one thread. */
void fb_sort_edges(fb_edge *edges, size_t count, fb_threads threads);

#endif
