/* Single linkage: the clusters that a spanning tree's edges make, lightest first. */
#ifndef FB_GRAPH_LINKAGE_H
#define FB_GRAPH_LINKAGE_H

#include "index/neighbor.h"

/* As in SciPy, the rows are the clusters from 0, and merge i makes cluster rows + i. */
typedef struct {
    uint32_t first, second; /* first < second */
    uint32_t size;
    float distance;
} fb_merge;

/* One merge for each of the rows - 1 edges, which are sorted. */
fb_status fb_link(const fb_edge *edges, size_t rows, fb_merge *merges, fb_error *error);

/* A merge's distance as other tools state it: the Euclidean one is not squared. */
double fb_merge_height(const fb_metric *metric, fb_merge merge);

enum { FB_LINKAGE_COLUMNS = 4 };

/* SciPy's linkage matrix of the sorted edges: both clusters, the height and the new size. */
fb_status fb_linkage_matrix(const fb_metric *metric, const fb_edge *edges, size_t rows,
                            double *matrix, fb_error *error);

/* Renumbers clusters, which are below `limit`, from 0 in the order of their first rows. A negative
 * number is noise, and stays. */
fb_status fb_number_clusters(int32_t *clusters, size_t rows, size_t limit, size_t *count,
                             fb_error *error);

#endif
