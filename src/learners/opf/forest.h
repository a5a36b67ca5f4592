/* A trained Optimum-Path Forest (Papa, Falcao and Suzuki, 2009). */
#ifndef FB_LEARNERS_OPF_FOREST_H
#define FB_LEARNERS_OPF_FOREST_H

#include "core/context.h"
#include "index/neighbor.h"

/* Prototypes are both ends of each edge of the minimum spanning tree that joins two classes. A
 * row's cost is the least, over all prototypes, of the heaviest edge on the path to it. With one
 * class there are no prototypes, and every cost is 0. A model file holds no edges or prototypes. */
typedef struct {
    size_t rows;
    fb_edge *edges; /* the rows - 1 edges of the tree, in no set order */
    uint8_t *prototypes;
    float *costs;
    int32_t *labels;        /* the class that a row gives to the queries it wins */
    uint32_t *predecessors; /* the next row towards a prototype, or FB_NO_ROW */
} fb_forest;

/* Allocates the arrays, uninitialised. */
fb_status fb_forest_init(fb_forest *forest, size_t rows, fb_error *error);
void fb_forest_free(fb_forest *forest);

/* Gives each row its own label, and marks no prototype. */
void fb_forest_keep_labels(fb_forest *forest, const int32_t *labels, fb_threads threads);

/* From the edges: marks the prototypes, copies the labels, and returns the number of prototypes. */
size_t fb_forest_mark(fb_forest *forest, const int32_t *labels, fb_threads threads);

/* From the edges: marks the prototypes, and finds the costs and the predecessors. */
fb_status fb_forest_propagate(fb_forest *forest, const int32_t *labels, fb_context *context,
                              fb_error *error);

/* Sorts the edges by (distance, lower row, higher row), so that equal forests have equal bytes. */
void fb_forest_sort(fb_forest *forest);

#endif
