#include "learners/hierarchy/merges.h"

#include "core/clock.h"
#include "core/memory.h"
#include "graph/reachability.h"
#include "graph/sort_edges.h"

#include <stdlib.h>

static fb_status span_and_link(fb_trained *trained, size_t samples, fb_edge *edges,
                               fb_merge *merges, fb_context *context, fb_error *error)
{
    const size_t rows = trained->rows.rows;
    FB_TRY(fb_trained_build_index(trained, true, context, error));
    FB_TRY(fb_reachability_tree(trained->index, samples, edges, context, error));
    const double start = fb_now();
    fb_sort_edges(edges, rows - 1, fb_context_threads(context));
    FB_TRY(fb_link(edges, rows, merges, error));
    fb_trace_phase(&context->trace, "linkage", start);
    return FB_OK;
}

fb_status fb_find_merges(fb_trained *trained, size_t samples, fb_merge **merges,
                         fb_context *context, fb_error *error)
{
    fb_edge *edges = fb_alloc(trained->rows.rows, sizeof *edges);
    *merges = fb_alloc(trained->rows.rows, sizeof **merges);
    const fb_status status = edges && *merges
                                 ? span_and_link(trained, samples, edges, *merges, context, error)
                                 : FB_OUT_OF_MEMORY(error);
    free(edges);
    return status;
}
