/* One call's search of the index, by a sweep or by a descent. */
#ifndef FB_CPU_SEARCH_SEARCH_H
#define FB_CPU_SEARCH_SEARCH_H

#include "cpu/index/index.h"

typedef enum { FB_NEAREST, FB_GRAPH, FB_OUTSIDE, FB_CHEAPEST } fb_question;

typedef struct {
    const fb_cpu_index *index;
    const fb_cpu_costs *costs; /* FB_CHEAPEST */
    fb_threads threads;
    fb_question question;
    size_t k;
    fb_share share;
    fb_coded queries;      /* for FB_GRAPH, the index's own slots */
    const uint32_t *homes; /* in a descent, each query's own leaf; NULL for FB_GRAPH */
    fb_neighbor *answers;  /* k for each row of the queries' matrix */

    /* FB_OUTSIDE */
    const uint32_t *components, *slot_components, *node_components;
    uint32_t *bounds; /* float bits by component, lowered as edges are found */
} fb_search;

/* Fills in all but the limits for the queries from `first` on, and returns those that exist. */
uint64_t fb_search_probes(const fb_search *search, size_t first, fb_probes *probes);

static inline fb_row_panel fb_search_panel(const fb_search *search, size_t panel)
{
    const fb_cpu_index *index = search->index;
    const size_t first = panel * FB_PANEL;
    return (fb_row_panel){
        .words = index->panels + first * index->coding.grid.words,
        .offsets = index->offsets + first,
        .present = index->present[panel],
        .costs = search->costs ? search->costs->scores + first : NULL,
        .components = search->components ? search->slot_components + first : NULL,
    };
}

#endif
