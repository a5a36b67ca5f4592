/* A kd-tree whose leaves are panels. It orders the rows so that near ones lie together. */
#ifndef FB_CPU_INDEX_KDTREE_H
#define FB_CPU_INDEX_KDTREE_H

#include "core/memory.h"
#include "core/threads.h"
#include "cpu/isa/kernels.h"

/* Nodes are in depth-first order: a node's left child comes next. */
typedef struct {
    uint32_t first, count; /* its stretch of the ordered rows */
    uint32_t right;        /* 0 for a leaf */
    uint32_t leaf;         /* the number of its first leaf, from the left */
    uint32_t feature;
    float cut; /* rows to the left have at most this value, rows to the right at least */
} fb_kd_node;

typedef struct {
    fb_kd_node *nodes;
    size_t node_count;
    uint32_t *leaves; /* their nodes */
    size_t leaf_count;
} fb_kdtree;

/* Reorders `order`, the same way for any number of threads. The tree comes from `arena`; false if
 * memory ran out. */
bool fb_kdtree_build(fb_kdtree *tree, fb_matrix rows, uint32_t *order, size_t count,
                     fb_threads threads, fb_arena *arena);

/* Moves the borders so that every leaf but the last is full. The cuts then hold only roughly. */
void fb_kdtree_pack(fb_kdtree *tree);

/* The number of the leaf whose cell holds the point. */
uint32_t fb_kdtree_find(const fb_kdtree *tree, const float *point);

#endif
