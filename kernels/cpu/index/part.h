/* Rows that share one grid: in kd-tree order, coded, and laid out as panels. */
#ifndef FB_CPU_INDEX_PART_H
#define FB_CPU_INDEX_PART_H

#include "cpu/index/coding.h"
#include "cpu/index/strategy.h"

/* Panel i is leaf i of the tree. A slot is a place in a panel: 64 * panel + lane. */
typedef struct {
    fb_coding coding;
    fb_axes axes;
    bool graph_descends, queries_descend;
    fb_kdtree tree;                /* with axes it cuts those, on their grid */
    size_t first_slot, first_node; /* among those of all parts */

    fb_coded coded; /* by slot */
    int32_t *panels, *axis_panels;
    int32_t *offsets;  /* by slot */
    uint64_t *present; /* by panel */

    /* By node, each box a low corner and then a high one. */
    float *boxes;
    int32_t *corners; /* the boxes of the axes, or else of FB_INT16 rows, or NULL */
    size_t corner_words;
    uint32_t *lowest_rows;
} fb_cpu_part;

bool fb_part_lay_out(const fb_cpu_build *build, const fb_strategy *strategy, fb_cpu_part *part);

#endif
