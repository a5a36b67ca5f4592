#include "index/plain.h"

#include "core/memory.h"
#include "index/heap.h"
#include "index/prim.h"
#include "metric/distance.h"

#include <math.h>
#include <stdlib.h>

/* Queries that meet each base row while it is in the cache. One at a time, the ranks of a node
 * would compete for its memory bandwidth. */
enum { GROUP = 8 };

typedef struct {
    fb_row_costs head;
    fb_neighbor *by_cost;
} sorted_costs;

void fb_plain_nearest(fb_metric_id metric, fb_matrix rows, const float *query, uint32_t self,
                      size_t k, fb_neighbor *list)
{
    fb_heap_clear(list, k);
    for (uint32_t row = 0; row < rows.rows; row++) {
        const float distance = fb_query_distance(metric, rows, (fb_query){query, self}, row);
        if (row != self)
            fb_heap_offer(list, k, (fb_neighbor){row, distance});
    }
    fb_heap_sort(list, k);
}

fb_neighbor fb_plain_cheapest(fb_metric_id metric, fb_matrix rows, const float *costs,
                              const float *query)
{
    fb_neighbor best = fb_no_neighbor();
    for (uint32_t row = 0; row < rows.rows; row++) {
        const float offer = fmaxf(costs[row], fb_distance_to(metric, rows, query, row));
        if (best.row == FB_NO_ROW || offer < best.distance ||
            (offer == best.distance && costs[row] < costs[best.row]))
            best = (fb_neighbor){row, offer};
    }
    return best;
}

/* Searches for the group of queries that starts at `first`. In a graph they are the index's rows.
 */
static fb_status search_group(const fb_index *index, fb_matrix queries, size_t first, bool graph,
                              size_t k, fb_neighbor *lists, fb_context *context, fb_error *error)
{
    const fb_metric_id metric = index->metric->id;
    const fb_matrix base = index->rows;
    const size_t end = fb_min_size(first + GROUP, queries.rows);
    fb_heap_clear(lists + first * k, (end - first) * k);
    for (uint32_t row = 0; row < base.rows; row++) {
        for (size_t q = first; q < end; q++) {
            const float distance = graph ? fb_measure_between(metric, base, q, row)
                                         : fb_measure_to(metric, base, fb_row(queries, q), row);
            if (!graph || row != q)
                fb_heap_offer(lists + q * k, k, (fb_neighbor){row, distance});
        }
    }
    for (size_t q = first; q < end; q++)
        fb_heap_sort(lists + q * k, k);
    fb_trace_path(&context->trace, "plain");
    return fb_context_poll(context, "search", (double)end / (double)queries.rows, error);
}

static fb_status nearest(const fb_index *index, fb_matrix queries, size_t k, fb_neighbor *lists,
                         fb_context *context, fb_error *error)
{
    for (size_t first = 0; first < queries.rows; first += GROUP)
        FB_TRY(search_group(index, queries, first, false, k, lists, context, error));
    return FB_OK;
}

static fb_status graph(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                       fb_context *context, fb_error *error)
{
    const fb_matrix rows = index->rows;
    fb_heap_clear(lists, rows.rows * k);
    for (size_t first = share.index * GROUP; first < rows.rows; first += share.count * GROUP)
        FB_TRY(search_group(index, rows, first, true, k, lists, context, error));
    return FB_OK;
}

static fb_status outside(const fb_index *index, const fb_outside_query *query, fb_neighbor *found,
                         fb_context *context, fb_error *error)
{
    const fb_matrix rows = index->rows;
    const float *costs = query->costs ? query->costs->costs : NULL;
    for (size_t i = 0; i < query->count; i++) {
        const uint32_t from = query->rows[i];
        found[i] = fb_no_neighbor();
        for (uint32_t row = 0; row < rows.rows; row++) {
            if (query->components[row] == query->components[from])
                continue;
            float distance = fb_measure_between(index->metric->id, rows, from, row);
            if (costs)
                distance = fmaxf(distance, fmaxf(costs[from], costs[row]));
            fb_heap_offer(&found[i], 1, (fb_neighbor){row, distance});
        }
        FB_TRY(fb_context_poll(context, "rescan", (double)i / (double)query->count, error));
    }
    return FB_OK;
}

static void free_costs(const fb_index *index, fb_row_costs *costs)
{
    (void)index;
    free(((sorted_costs *)costs)->by_cost);
    free(costs);
}

static fb_status build_costs(const fb_index *index, const float *costs, fb_row_costs **built,
                             fb_context *context, fb_error *error)
{
    (void)context;
    sorted_costs *sorted = malloc(sizeof *sorted);
    fb_neighbor *by_cost = sorted ? fb_alloc(index->rows.rows, sizeof *by_cost) : NULL;
    if (!by_cost) {
        free(sorted);
        return FB_OUT_OF_MEMORY(error);
    }
    for (uint32_t row = 0; row < index->rows.rows; row++)
        by_cost[row] = (fb_neighbor){row, costs[row]};
    fb_sort_neighbors(by_cost, index->rows.rows);
    *sorted = (sorted_costs){{costs}, by_cost};
    *built = &sorted->head;
    return FB_OK;
}

/* Walks the rows in cost order, and stops at the first that costs as much as the best offer so far
 * (Papa et al., 2012). */
static fb_status cheapest(const fb_index *index, const fb_cheapest_query *query,
                          fb_neighbor *winners, fb_context *context, fb_error *error)
{
    const fb_metric_id metric = index->metric->id;
    const fb_matrix rows = index->rows, queries = query->queries;
    const fb_neighbor *by_cost = ((const sorted_costs *)query->costs)->by_cost;
    const uint32_t *groups = query->groups;
    for (size_t q = 0; q < queries.rows; q++) {
        fb_neighbor best = fb_no_neighbor();
        for (size_t i = 0; i < rows.rows && by_cost[i].distance < best.distance; i++) {
            const uint32_t row = by_cost[i].row;
            if (groups && groups[row] == query->barred[q])
                continue;
            const float cost = by_cost[i].distance;
            const float distance = fb_measure_to(metric, rows, fb_row(queries, q), row);
            if (distance < best.distance)
                best = (fb_neighbor){row, distance > cost ? distance : cost};
        }
        winners[q] = best;
        FB_TRY(fb_context_poll(context, "search", (double)q / (double)queries.rows, error));
    }
    fb_trace_path(&context->trace, "plain");
    return FB_OK;
}

static void free_index(fb_index *index)
{
    free(index);
}

static const fb_index_ops ops = {
    .free = free_index,
    .nearest = nearest,
    .graph = graph,
    .outside = outside,
    .cheapest = cheapest,
    .build_costs = build_costs,
    .free_costs = free_costs,
    .spanning_tree = fb_prim,
};

static fb_status build(fb_matrix rows, const fb_index_options *options, fb_index **index,
                       fb_context *context, fb_error *error)
{
    *index = malloc(sizeof **index);
    if (!*index)
        return FB_OUT_OF_MEMORY(error);
    **index = (fb_index){&ops, &fb_metrics[options->metric], rows, .list_length = 8};
    fb_trace_path(&context->trace, "plain");
    return FB_OK;
}

const fb_backend fb_backend_plain = {.name = "plain", .build = build};
