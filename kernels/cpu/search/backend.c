/* The CPU back end of index/index.h: codes each call's queries, and sends them to a sweep or a
 * descent. */
#include "core/clock.h"
#include "cpu/index/strategy.h"
#include "cpu/metric/metric_kernels.h"
#include "cpu/search/descend.h"
#include "cpu/search/shortlist.h"
#include "cpu/search/sweep.h"
#include "index/heap.h"
#include "interface/cpu.h"

#include <stdlib.h>

/* Queries go in batches, so that their shortlists stay small beside the index. */
enum { BATCH_BYTES = 32 << 20, LEAST_BATCH = 1024 };

static fb_status finish(const fb_cpu_index *index, bool succeeded, const char *phase, double since,
                        fb_context *context, fb_error *error)
{
    static const char *const formats[] = {"fp32", "int16", "int8"};
    if (!succeeded)
        return FB_OUT_OF_MEMORY(error);
    fb_trace_path(&context->trace, "%s %s %s", index->kernels->name,
                  formats[index->coding.grid.format], index->descends ? "tree" : "sweep");
    fb_trace_phase(&context->trace, phase, since);
    return FB_OK;
}

typedef struct {
    const fb_kdtree *tree;
    fb_matrix matrix;
    const uint32_t *rows;
    uint32_t *leaves;
} homing;

static void find_homes(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const homing *work = state;
    for (size_t i = first; i < end; i++)
        work->leaves[i] = fb_kdtree_find(work->tree, fb_row(work->matrix, work->rows[i]));
}

/* A counting sort of `rows` by leaf, into `sorted` and `homes`. */
static bool sort_by_home(const fb_cpu_index *index, fb_matrix matrix, const uint32_t *rows,
                         size_t count, uint32_t *sorted, uint32_t *homes, fb_threads threads)
{
    const fb_kdtree *tree = &index->tree;
    uint32_t *leaves = fb_alloc_zero(count + tree->leaf_count + 1, sizeof *leaves);
    if (!leaves)
        return false;
    uint32_t *starts = leaves + count;
    fb_parallel_for(threads, count, LEAST_BATCH, find_homes, &(homing){tree, matrix, rows, leaves});
    for (size_t i = 0; i < count; i++)
        starts[leaves[i] + 1]++;
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
        starts[leaf + 1] += starts[leaf];
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = starts[leaves[i]]++;
        sorted[place] = rows[i];
        homes[place] = leaves[i];
    }
    free(leaves);
    return true;
}

static bool run(const fb_search *search)
{
    return search->index->descends ? fb_descend(search) : fb_sweep(search);
}

/* Answers `rows` of the matrix, or with NULL its first `count`. */
static bool run_queries(fb_search search, fb_matrix matrix, const uint32_t *rows, size_t count)
{
    const fb_cpu_index *index = search.index;
    fb_arena arena = {0};
    uint32_t *sorted = fb_arena_alloc(&arena, count, sizeof *sorted);
    uint32_t *homes = fb_arena_alloc(&arena, count, sizeof *homes);
    uint32_t *numbers = fb_arena_alloc(&arena, count, sizeof *numbers);
    for (size_t i = 0; !arena.failed && i < count; i++)
        numbers[i] = rows ? rows[i] : (uint32_t)i;
    bool succeeded =
        !arena.failed && sort_by_home(index, matrix, numbers, count, sorted, homes, search.threads);

    const size_t query_bytes = fb_shortlist_bytes(&search) + 4 * index->coding.grid.words + 64;
    const size_t batch = fb_max_size(BATCH_BYTES / query_bytes, LEAST_BATCH);
    search.share = (fb_share){0, 1};
    for (size_t first = 0; succeeded && first < count; first += batch) {
        fb_arena coded = {0};
        search.queries =
            (fb_coded){matrix, sorted + first, fb_min_size(batch, count - first), NULL, NULL};
        search.homes = homes + first;
        succeeded =
            fb_code_rows(&search.queries, &index->coding, index->kernels, search.threads, &coded) &&
            run(&search);
        fb_arena_free(&coded);
    }
    fb_arena_free(&arena);
    return succeeded;
}

static fb_status cpu_nearest(const fb_index *head, fb_matrix queries, size_t k, fb_neighbor *lists,
                             fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    const fb_search search = {.index = index,
                              .threads = fb_context_threads(context),
                              .question = FB_NEAREST,
                              .k = k,
                              .answers = lists};
    return finish(index, run_queries(search, queries, NULL, queries.rows), "search", start, context,
                  error);
}

static fb_status cpu_graph(const fb_index *head, size_t k, fb_share share, fb_neighbor *lists,
                           fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    if (head->original || share.count > 1)
        fb_heap_clear(lists, head->rows.rows * k);
    const fb_search search = {.index = index,
                              .threads = fb_context_threads(context),
                              .question = FB_GRAPH,
                              .k = k,
                              .share = share,
                              .queries = index->coded,
                              .answers = lists};
    return finish(index, run(&search), "graph", start, context, error);
}

static fb_status cpu_outside(const fb_index *head, const fb_outside_query *query,
                             fb_neighbor *found, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    fb_arena arena = {0};
    uint32_t *by_slot = fb_arena_alloc(&arena, index->coded.count, sizeof *by_slot);
    uint32_t *by_node = fb_arena_alloc(&arena, index->tree.node_count, sizeof *by_node);
    const fb_search search = {
        .index = index,
        .threads = fb_context_threads(context),
        .costs = (const fb_cpu_costs *)query->costs,
        .question = FB_OUTSIDE,
        .k = 1,
        .answers = fb_arena_alloc(&arena, head->rows.rows, sizeof(fb_neighbor)),
        .components = query->components,
        .slot_components = by_slot,
        .node_components = by_node,
        .bounds = fb_arena_alloc(&arena, head->rows.rows, sizeof(uint32_t)),
    };
    bool succeeded = !arena.failed;
    if (succeeded) {
        fb_cpu_index_map_components(index, query->components, by_slot, by_node, search.threads);
        for (size_t i = 0; i < query->count; i++) {
            const uint32_t component = query->components[query->rows[i]];
            search.bounds[component] = fb_float_bits(query->bounds[component]);
        }
        succeeded = run_queries(search, head->rows, query->rows, query->count);
    }
    for (size_t i = 0; succeeded && i < query->count; i++)
        found[i] = search.answers[query->rows[i]];
    fb_arena_free(&arena);
    return finish(index, succeeded, "rescan", start, context, error);
}

static void cpu_free_costs(const fb_index *index, fb_row_costs *costs)
{
    (void)index;
    free(((fb_cpu_costs *)costs)->scores);
    free(costs);
}

static fb_status cpu_build_costs(const fb_index *head, const float *values, fb_row_costs **built,
                                 fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    fb_cpu_costs *costs = malloc(sizeof *costs);
    int32_t *scores =
        costs ? fb_alloc(index->coded.count + index->tree.node_count, sizeof *scores) : NULL;
    if (!scores) {
        free(costs);
        return FB_OUT_OF_MEMORY(error);
    }
    *costs = (fb_cpu_costs){{values}, scores, scores + index->coded.count};
    fb_cpu_index_score_costs(index, costs);
    *built = &costs->head;
    return finish(index, true, "index", start, context, error);
}

static fb_status cpu_cheapest(const fb_index *head, const fb_cheapest_query *query,
                              fb_neighbor *winners, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_cpu_index *index = (const fb_cpu_index *)head;
    fb_search search = {.index = index,
                        .threads = fb_context_threads(context),
                        .costs = (const fb_cpu_costs *)query->costs,
                        .question = FB_CHEAPEST,
                        .k = 1,
                        .answers = winners};
    uint32_t *by_slot = NULL;
    if (query->groups) {
        by_slot = fb_alloc(index->coded.count + index->tree.node_count, sizeof *by_slot);
        if (!by_slot)
            return FB_OUT_OF_MEMORY(error);
        fb_cpu_index_map_components(index, query->groups, by_slot, by_slot + index->coded.count,
                                    search.threads);
        search.components = query->barred;
        search.slot_components = by_slot;
        search.node_components = by_slot + index->coded.count;
    }
    const bool succeeded = run_queries(search, query->queries, NULL, query->queries.rows);
    free(by_slot);
    return finish(index, succeeded, "search", start, context, error);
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
    const fb_cpu_kernels *kernels;
    FB_TRY(fb_cpu_kernels_find(options->kernel, &kernels, error));
    const fb_cpu_kernels own = fb_cpu_kernels_for(&fb_metrics[options->metric], kernels);
    FB_TRY(fb_strategy_check(options->route, &own, error));
    fb_cpu_index *index = malloc(sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    *index = (fb_cpu_index){.head = {&ops, &fb_metrics[options->metric], rows},
                            .kernels = &index->metric_kernels,
                            .metric_kernels = own};
    if (!fb_cpu_index_build(index, options, fb_context_threads(context))) {
        cpu_free(&index->head);
        return FB_OUT_OF_MEMORY(error);
    }
    *built = &index->head;
    return finish(index, true, "index", start, context, error);
}

const fb_backend fb_backend_cpu = {
    .name = "cpu", .prefers_euclidean = true, .check = cpu_check, .build = cpu_build};
