/* A minimum spanning tree from neighbour lists, and `outside` where they run out. */
#ifndef FB_GRAPH_BORUVKA_H
#define FB_GRAPH_BORUVKA_H

#include "index/index.h"

enum { FB_BORUVKA_LONGEST_LIST = UINT8_MAX };

/* As an index's `spanning_tree`; `count` starts at 0. Each row has a list of its k lightest edges,
 * `costs` included. A list may end early, in FB_NO_ROW with a distance that no further edge is
 * lighter than. */
fb_status fb_boruvka(const fb_index *index, const fb_row_costs *costs, const fb_neighbor *lists,
                     size_t k, fb_edge *edges, size_t *count, fb_context *context, fb_error *error);

#endif
