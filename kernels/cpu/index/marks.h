/* Costs and components, by slot and by node of all parts, where the searches read them. */
#ifndef FB_CPU_INDEX_MARKS_H
#define FB_CPU_INDEX_MARKS_H

#include "cpu/index/index.h"

/* The bits of the least cost among the rows that a slot or node stands for. */
typedef struct {
    fb_row_costs head;
    int32_t *by_slot, *by_node;
    bool copies_differ; /* some identical rows have different costs */
} fb_cpu_costs;

/* The component that all rows of a slot or node share, or FB_NO_ROW. */
typedef struct {
    const uint32_t *by_row;
    uint32_t *by_slot, *by_node;
    uint32_t *strays; /* with copies, by slot: the lowest that is not in its original's component */
} fb_cpu_components;

/* Both fill in the arrays, from `head` and from `by_row`. */
void fb_mark_costs(const fb_cpu_index *index, fb_cpu_costs *costs, fb_threads threads);
void fb_mark_components(const fb_cpu_index *index, fb_cpu_components *components,
                        fb_threads threads);

#endif
