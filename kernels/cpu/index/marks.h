/* Costs and components, by slot and by node of all parts, where the searches read them. */
#ifndef FB_CPU_INDEX_MARKS_H
#define FB_CPU_INDEX_MARKS_H

#include "cpu/index/index.h"

/* The bits of the least cost in a slot, or under a node. */
typedef struct {
    fb_row_costs head;
    int32_t *by_slot, *by_node;
} fb_cpu_costs;

/* The component that a slot has, or that all rows under a node share, or FB_NO_ROW. */
typedef struct {
    const uint32_t *by_row;
    uint32_t *by_slot, *by_node;
} fb_cpu_components;

/* Both fill in the arrays, from `head` and from `by_row`. */
void fb_mark_costs(const fb_cpu_index *index, fb_cpu_costs *costs, fb_threads threads);
void fb_mark_components(const fb_cpu_index *index, fb_cpu_components *components,
                        fb_threads threads);

#endif
