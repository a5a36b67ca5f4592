#include "graph/spanning_tree.h"

#include "core/clock.h"
#include "core/memory.h"
#include "graph/boruvka.h"

#include <stdlib.h>

enum { LONGEST_WEIGHED_LIST = 32 };

typedef struct {
    const float *costs;
    const fb_neighbor *graph;
    size_t k, length;
    fb_neighbor *lists;
} list_weighing;

/* Puts an edge into a sorted list of `count`, which has `room` for so many, and returns the count.
 */
static size_t insert_edge(fb_neighbor *list, size_t count, size_t room, fb_neighbor edge)
{
    size_t place = count;
    for (; place > 0 && fb_neighbor_key(edge) < fb_neighbor_key(list[place - 1]); place--) {
        if (place < room)
            list[place] = list[place - 1];
    }
    if (place < room)
        list[place] = edge;
    return count + (count < room);
}

/* Costs only raise an edge, so every edge that a list lacks still comes after its last entry. The
 * entries that do not are therefore the row's lightest edges. */
static void weigh_lists(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const list_weighing *job = state;
    for (size_t row = first; row < end; row++) {
        const fb_neighbor *nearest = job->graph + row * job->k, last = nearest[job->k - 1];
        const float cost = job->costs ? job->costs[row] : 0;
        fb_neighbor *list = job->lists + row * job->length;
        for (size_t i = job->k; job->costs && row + 1 < end && i < 2 * job->k; i++)
            __builtin_prefetch(&job->costs[nearest[i].row == FB_NO_ROW ? 0 : nearest[i].row]);
        size_t count = 0;
        for (size_t i = 0; i < job->k && nearest[i].row != FB_NO_ROW; i++) {
            fb_neighbor edge = nearest[i];
            if (job->costs)
                edge.distance = fb_reachability(edge.distance, cost, job->costs[edge.row]);
            if (fb_neighbor_key(edge) <= fb_neighbor_key(last))
                count = insert_edge(list, count, job->length, edge);
        }
        while (count < job->length)
            list[count++] = (fb_neighbor){FB_NO_ROW, fb_reachability(last.distance, cost, 0)};
    }
}

static fb_status grow_from(const fb_index *index, const fb_row_costs *costs,
                           const fb_neighbor *graph, size_t k, fb_edge *edges, size_t *count,
                           fb_context *context, fb_error *error)
{
    if (!costs && k <= FB_BORUVKA_LONGEST_LIST)
        return fb_boruvka(index, NULL, graph, k, edges, count, context, error);
    const double start = fb_now();
    const size_t rows = index->rows.rows, length = fb_min_size(k, LONGEST_WEIGHED_LIST);
    list_weighing job = {costs ? costs->costs : NULL, graph, k, length,
                         fb_alloc(rows, length * sizeof(fb_neighbor))};
    if (!job.lists)
        return FB_OUT_OF_MEMORY(error);
    fb_parallel_for(fb_context_threads(context), rows, fb_grain(16 * k), weigh_lists, &job);
    fb_trace_phase(&context->trace, "tree", start);
    const fb_status status =
        fb_boruvka(index, costs, job.lists, length, edges, count, context, error);
    free(job.lists);
    return status;
}

/* A repeated row is a leaf, on the lowest row that it reaches at no more than its cost. That is its
 * original, unless a lower row is as near (with no costs, because the squares underflow); the
 * original's own lightest edge then names that row. */
static fb_status attach_repeats(const fb_index *index, const float *costs, fb_edge *edges,
                                size_t count, fb_error *error)
{
    const size_t rows = index->rows.rows;
    uint32_t *lowest = fb_alloc(rows, sizeof *lowest);
    if (!lowest)
        return FB_OUT_OF_MEMORY(error);
    memcpy(lowest, index->original, rows * sizeof *lowest);
    for (size_t i = 0; i < count; i++) {
        const fb_edge edge = edges[i];
        if (edge.distance == (costs ? costs[edge.high] : 0) && edge.low < lowest[edge.high])
            lowest[edge.high] = edge.low;
    }
    for (uint32_t row = 0; row < rows; row++) {
        if (index->original[row] != row)
            edges[count++] = (fb_edge){costs ? costs[row] : 0, lowest[index->original[row]], row};
    }
    free(lowest);
    return FB_OK;
}

fb_status fb_spanning_tree_from(const fb_index *index, const fb_row_costs *costs,
                                const fb_neighbor *graph, size_t k, fb_edge *edges,
                                fb_context *context, fb_error *error)
{
    size_t count = 0;
    if (index->ops->spanning_tree)
        FB_TRY(index->ops->spanning_tree(index, &(fb_tree_query){costs, graph, k}, edges, &count,
                                         context, error));
    else
        FB_TRY(grow_from(index, costs, graph, k, edges, &count, context, error));
    if (!index->original)
        return FB_OK;
    return attach_repeats(index, costs ? costs->costs : NULL, edges, count, error);
}

fb_status fb_spanning_tree(const fb_index *index, const fb_row_costs *costs, fb_edge *edges,
                           fb_context *context, fb_error *error)
{
    if (index->ops->spanning_tree)
        return fb_spanning_tree_from(index, costs, NULL, 0, edges, context, error);
    const size_t k = index->list_length;
    fb_neighbor *graph = fb_alloc(index->rows.rows, k * sizeof *graph);
    if (!graph)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = index->ops->graph(index, k, (fb_share){0, 1}, graph, context, error);
    if (status == FB_OK)
        status = fb_spanning_tree_from(index, costs, graph, k, edges, context, error);
    free(graph);
    return status;
}
