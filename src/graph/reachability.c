#include "graph/reachability.h"

#include "core/clock.h"
#include "core/memory.h"
#include "graph/spanning_tree.h"

typedef struct {
    const fb_index *index;
    size_t samples, k;
    fb_neighbor *graph;
    uint32_t *copies; /* per row, how many rows it stands for; NULL if none was left out */
    float *cores;
} core_search;

static void find_cores(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const core_search *search = state;
    for (size_t row = first; row < end; row++) {
        if (!search->copies) {
            search->cores[row] = search->graph[row * search->k + search->samples - 2].distance;
            continue;
        }
        const uint32_t original = search->index->original[row];
        const fb_neighbor *next = search->graph + original * search->k;
        float core = 0;
        for (size_t seen = search->copies[original]; seen < search->samples; next++) {
            seen += search->copies[next->row];
            core = next->distance;
        }
        search->cores[row] = core;
    }
}

static fb_status span(core_search *search, fb_edge *edges, fb_context *context, fb_error *error)
{
    const fb_index *index = search->index;
    FB_TRY(index->ops->graph(index, search->k, (fb_share){0, 1}, search->graph, context, error));
    const double start = fb_now();
    for (size_t row = 0; search->copies && row < index->rows.rows; row++)
        search->copies[index->original[row]]++;
    fb_parallel_for(fb_context_threads(context), index->rows.rows, fb_grain(16), find_cores,
                    search);
    fb_trace_phase(&context->trace, "cores", start);

    fb_row_costs *costs;
    FB_TRY(index->ops->build_costs(index, search->cores, &costs, context, error));
    const fb_status status =
        fb_spanning_tree_from(index, costs, search->graph, search->k, edges, context, error);
    fb_row_costs_free(index, costs);
    return status;
}

fb_status fb_reachability_tree(const fb_index *index, size_t samples, fb_edge *edges,
                               fb_context *context, fb_error *error)
{
    if (samples == 1)
        return fb_spanning_tree(index, NULL, edges, context, error);
    /* One search serves both steps. The tree needs the entries past a core distance. */
    const size_t rows = index->rows.rows;
    const size_t k = fb_min_size(samples - 1 + index->list_length, rows - 1);
    fb_arena arena = {0};
    core_search search = {
        .index = index,
        .samples = samples,
        .k = k,
        .graph = fb_arena_alloc(&arena, rows, k * sizeof(fb_neighbor)),
        .copies = index->original ? fb_arena_zero(&arena, rows, sizeof(uint32_t)) : NULL,
        .cores = fb_arena_alloc(&arena, rows, sizeof(float)),
    };
    const fb_status status =
        arena.failed ? FB_OUT_OF_MEMORY(error) : span(&search, edges, context, error);
    fb_arena_free(&arena);
    return status;
}
