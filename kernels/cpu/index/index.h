/* The CPU's index: the rows in kd-tree order, coded, and laid out as panels. */
#ifndef FB_CPU_INDEX_INDEX_H
#define FB_CPU_INDEX_INDEX_H

#include "cpu/index/coding.h"
#include "cpu/index/kdtree.h"
#include "index/backend.h"

/* A slot is a place in a panel: 64 * panel + lane. */
typedef struct {
    fb_index head;
    const fb_cpu_kernels *kernels;
    fb_cpu_kernels metric_kernels; /* what that points at */
    fb_arena arena;

    fb_coding coding;
    fb_coded coded; /* by slot */
    size_t panel_count;
    int32_t *panels;
    int32_t *offsets;  /* by slot */
    uint64_t *present; /* by panel */

    /* With `descends`, panel i is leaf i, and each node has a low and a high corner. */
    bool descends;
    fb_kdtree tree;
    int32_t *corners;
} fb_cpu_index;

typedef struct {
    fb_row_costs head;
    int32_t *scores; /* by slot */
    int32_t *least;  /* by node */
} fb_cpu_costs;

/* Needs the head's rows and the kernels. False if memory ran out. */
bool fb_cpu_index_build(fb_cpu_index *index, const fb_index_options *options, fb_threads threads);

/* Fills in the arrays from the head. */
void fb_cpu_index_score_costs(const fb_cpu_index *index, fb_cpu_costs *costs);

/* From components by row: those by slot, and by node the one that all its rows share. */
void fb_cpu_index_map_components(const fb_cpu_index *index, const uint32_t *components,
                                 uint32_t *by_slot, uint32_t *by_node, fb_threads threads);

#endif
