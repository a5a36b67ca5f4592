/* The exact minimum spanning tree of a scan's rows. */
#ifndef FB_GRAPH_BORUVKA_H
#define FB_GRAPH_BORUVKA_H

#include "index/index.h"

/* Writes scan->rows.rows - 1 edges, those of the rows that the scan left out included. */
fb_status fb_spanning_tree(fb_scan *scan, fb_edge *edges, fb_trace *trace, fb_error *error);

#endif
