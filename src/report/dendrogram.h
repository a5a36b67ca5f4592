/* A drawing of the last merges of single linkage. */
#ifndef FB_REPORT_DENDROGRAM_H
#define FB_REPORT_DENDROGRAM_H

#include "graph/linkage.h"

/* From the rows - 1 sorted edges of a spanning tree, with at most `leaves` leaves. A leaf is a row,
 * or a cluster whose own merges are left out. `path` is as for fb_picture_write. */
fb_status fb_dendrogram_write(const fb_metric *metric, const fb_edge *edges, size_t rows,
                              size_t leaves, const char *path, fb_error *error);

#endif
