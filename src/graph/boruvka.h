/* The exact minimum spanning tree of an index's rows. */
#ifndef FB_GRAPH_BORUVKA_H
#define FB_GRAPH_BORUVKA_H

#include "index/index.h"

/* Writes index->rows.rows - 1 edges, those of the rows that the index left out included. */
fb_status fb_spanning_tree(const fb_index *index, fb_edge *edges, fb_context *context,
                           fb_error *error);

#endif
