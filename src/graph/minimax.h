/* Paths in a tree whose heaviest edge is as light as can be. */
#ifndef FB_GRAPH_MINIMAX_H
#define FB_GRAPH_MINIMAX_H

#include "core/threads.h"
#include "index/neighbor.h"

/* `edges` are the rows - 1 of a tree, in any order, and at least one row is marked as a source.
 * A row's cost is the least, over the sources, of the heaviest edge on the path there. Its
 * predecessor is the next row on such a path, or FB_NO_ROW for a source. These paths are the ones
 * that Kruskal's algorithm keeps if all sources start out joined. Either output may be NULL. */
fb_status fb_minimax_paths(const fb_edge *edges, size_t rows, const uint8_t *sources, float *costs,
                           uint32_t *predecessors, fb_threads threads, fb_error *error);

#endif
