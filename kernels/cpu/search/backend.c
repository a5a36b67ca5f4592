/* The CPU back end of index/index.h. */
#include "core/clock.h"
#include "cpu/metric/metric_kernels.h"
#include "cpu/search/passes.h"
#include "index/heap.h"
#include "interface/cpu.h"

#include <stdlib.h>

enum { FEW_QUERIES = 4, GRAIN = 4096 };

/* What every call holds from begin_call to end_call. */
typedef struct {
    fb_call_search search;
    fb_watch watch;
    fb_arena scratch;
    fb_cpu_components components;
    double start;
} cpu_call;

/* `asked` has the question. Only a few queries are not worth waking a thread for. */
static void begin_call(cpu_call *call, const fb_index *index, fb_call_search asked, size_t count,
                       const char *step, fb_context *context, fb_error *error)
{
    *call = (cpu_call){
        asked, {context, error, .step = step}, fb_context_arena(context), .start = fb_now()};
    call->search.index = (const fb_cpu_index *)index;
    call->search.threads =
        count > FEW_QUERIES ? fb_context_threads(context) : (fb_threads){NULL, 1};
    call->search.watch = &call->watch;
    fb_watch_goes_on(&call->watch, 0, 0, 1);
}

static fb_status end_call(cpu_call *call, bool done)
{
    fb_trace *trace = &call->watch.context->trace;
    fb_arena_free(&call->scratch);
    if (call->watch.cancelled)
        return FB_CANCELLED;
    if (!done)
        return FB_OUT_OF_MEMORY(call->watch.error);
    fb_trace_path(trace, "%s", call->search.index->path);
    fb_trace_phase(trace, call->watch.step, call->start);
    return FB_OK;
}

static fb_status cpu_nearest(const fb_index *index, fb_matrix queries, size_t k, fb_neighbor *lists,
                             fb_context *context, fb_error *error)
{
    cpu_call call;
    begin_call(
        &call, index,
        (fb_call_search){.question = FB_NEAREST, .k = k, .matrix = queries, .answers = lists},
        queries.rows, "search", context, error);
    return end_call(&call, fb_answer_queries(&call.search, queries.rows, &call.scratch));
}

/* Clears the lists that the search may leave alone. */
static void clear_lists(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const fb_call_search *search = state;
    for (size_t row = first; row < end; row++) {
        if (search->share.count > 1 || search->index->head.original[row] != row)
            fb_heap_clear(search->answers + row * search->k, search->k);
    }
}

static fb_status cpu_graph(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                           fb_context *context, fb_error *error)
{
    const size_t rows = index->rows.rows;
    cpu_call call;
    begin_call(
        &call, index,
        (fb_call_search){
            .question = FB_GRAPH, .k = k, .share = share, .matrix = index->rows, .answers = lists},
        rows, "graph", context, error);
    if (index->original || share.count > 1)
        fb_parallel_for(call.search.threads, rows, fb_grain(k), clear_lists, &call.search);
    return end_call(&call, fb_answer_graph(&call.search, &call.scratch));
}

static bool mark_components(cpu_call *call, const uint32_t *by_row)
{
    const fb_cpu_index *index = call->search.index;
    fb_arena *scratch = &call->scratch;
    call->components =
        (fb_cpu_components){by_row, fb_arena_alloc(scratch, index->slot_count, sizeof(uint32_t)),
                            fb_arena_alloc(scratch, index->node_count, sizeof(uint32_t))};
    if (scratch->failed)
        return false;
    fb_mark_components(index, &call->components, call->search.threads);
    call->search.components = &call->components;
    return true;
}

typedef struct {
    const fb_outside_query *query;
    uint32_t *bounds;
} bound_copy;

static void copy_bounds(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const bound_copy *copy = state;
    for (size_t i = first; i < end; i++) {
        const uint32_t component = copy->query->components[copy->query->rows[i]];
        __atomic_store_n(&copy->bounds[component], fb_float_bits(copy->query->bounds[component]),
                         __ATOMIC_RELAXED);
    }
}

/* A search that found nothing was complete up to the bound that it holds. */
static void raise_floors(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    fb_neighbor *found = state;
    for (size_t i = first; i < end; i++) {
        const bool raised = (found[i].row == FB_NO_ROW) & (found[i].distance < INFINITY);
        found[i].distance =
            fb_exact_distance(NULL, (int32_t)fb_float_bits(found[i].distance) + raised);
    }
}

static fb_status cpu_outside(const fb_index *index, const fb_outside_query *query,
                             fb_neighbor *found, fb_context *context, fb_error *error)
{
    cpu_call call;
    begin_call(&call, index,
               (fb_call_search){.question = FB_OUTSIDE,
                                .k = 1,
                                .matrix = index->rows,
                                .rows = query->rows,
                                .answers = found,
                                .costs = (const fb_cpu_costs *)query->costs,
                                .barred = query->components},
               index->rows.rows, "rescan", context, error);
    call.search.bounds = fb_arena_alloc(&call.scratch, index->rows.rows, sizeof(uint32_t));
    if (!mark_components(&call, query->components))
        return end_call(&call, false);
    fb_parallel_for(call.search.threads, query->count, GRAIN, copy_bounds,
                    &(bound_copy){query, call.search.bounds});
    const bool done = fb_answer_queries(&call.search, query->count, &call.scratch);
    if (done && !call.watch.cancelled)
        fb_parallel_for(call.search.threads, query->count, fb_grain(2), raise_floors, found);
    return end_call(&call, done);
}

static fb_status cpu_cheapest(const fb_index *index, const fb_cheapest_query *query,
                              fb_neighbor *winners, fb_context *context, fb_error *error)
{
    cpu_call call;
    begin_call(&call, index,
               (fb_call_search){.question = FB_CHEAPEST,
                                .k = 1,
                                .matrix = query->queries,
                                .answers = winners,
                                .costs = (const fb_cpu_costs *)query->costs,
                                .barred = query->barred},
               query->queries.rows, "search", context, error);
    return end_call(&call, (!query->groups || mark_components(&call, query->groups)) &&
                               fb_answer_queries(&call.search, query->queries.rows, &call.scratch));
}

static void cpu_free_costs(const fb_index *index, fb_row_costs *costs)
{
    (void)index;
    free(((fb_cpu_costs *)costs)->by_slot);
    free(costs);
}

static fb_status cpu_build_costs(const fb_index *head, const float *values, fb_row_costs **built,
                                 fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    fb_cpu_costs *costs = malloc(sizeof *costs);
    int32_t *marks = costs ? fb_alloc(index->slot_count + index->node_count, sizeof *marks) : NULL;
    if (!marks) {
        free(costs);
        return FB_OUT_OF_MEMORY(error);
    }
    *costs = (fb_cpu_costs){{values}, marks, marks + index->slot_count};
    fb_mark_costs(index, costs, fb_context_threads(context));
    *built = &costs->head;
    fb_trace_phase(&context->trace, "index", start);
    return FB_OK;
}

static void cpu_free(fb_index *index)
{
    fb_arena_free(&((fb_cpu_index *)index)->arena);
    free(index);
}

static const fb_index_ops ops = {
    .free = cpu_free,
    .nearest = cpu_nearest,
    .graph = cpu_graph,
    .outside = cpu_outside,
    .cheapest = cpu_cheapest,
    .build_costs = cpu_build_costs,
    .free_costs = cpu_free_costs,
};

static fb_status cpu_check(const fb_index_options *options, fb_error *error)
{
    FB_TRY(fb_strategy_check(options->route, NULL, error));
    return fb_check_kernel_name(fb_cpu_kernel_names, options->kernel, error);
}

static fb_status cpu_build(fb_matrix rows, const fb_index_options *options, fb_index **built,
                           fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_metric *metric = &fb_metrics[options->metric];
    const fb_cpu_kernels *euclidean;
    FB_TRY(fb_cpu_kernels_find(options->kernel, &euclidean, error));
    const fb_cpu_kernels kernels = fb_cpu_kernels_for(metric, euclidean);
    FB_TRY(fb_strategy_check(options->route, &kernels, error));
    fb_cpu_index *index = malloc(sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    *index = (fb_cpu_index){.head = {&ops, metric, .rows = rows}, .kernels = kernels};
    const fb_status status = fb_cpu_index_build(index, options, context, error);
    if (status != FB_OK) {
        cpu_free(&index->head);
        return status;
    }
    *built = &index->head;
    fb_trace_path(&context->trace, "%s", index->path);
    fb_trace_phase(&context->trace, "index", start);
    return FB_OK;
}

const fb_backend fb_backend_cpu = {
    .name = "cpu", .prefers_euclidean = true, .check = cpu_check, .build = cpu_build};
