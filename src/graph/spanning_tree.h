/* The exact minimum spanning tree of an index's rows. */
#ifndef FB_GRAPH_SPANNING_TREE_H
#define FB_GRAPH_SPANNING_TREE_H

#include "index/index.h"

/* Writes index->rows.rows - 1 edges in any order, those of the rows that the index left out
 * included. With `costs`, which may be NULL, an edge weighs at least the costs of both its ends. */
fb_status fb_spanning_tree(const fb_index *index, const fb_row_costs *costs, fb_edge *edges,
                           fb_context *context, fb_error *error);

/* The same tree, for a caller that has the index's kNN graph already. */
fb_status fb_spanning_tree_from(const fb_index *index, const fb_row_costs *costs,
                                const fb_neighbor *graph, size_t k, fb_edge *edges,
                                fb_context *context, fb_error *error);

#endif
