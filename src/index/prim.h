/* Prim's algorithm on the complete graph: the plain back end's `spanning_tree`. */
#ifndef FB_INDEX_PRIM_H
#define FB_INDEX_PRIM_H

#include "index/index.h"

fb_status fb_prim(const fb_index *index, const fb_tree_query *query, fb_edge *edges,
                  size_t *written, fb_context *context, fb_error *error);

#endif
