/* Boruvka's algorithm (1926) over neighbour lists.
 *
 * In each round a component joins the one at the end of its lightest edge. A row offers the first
 * entry of its list that lies outside its component. Once its list is used up, all it knows is a
 * floor: nothing outside is nearer than the last entry was. While some row's floor does not exceed
 * the lightest edge offered, its component is unsure, and waits. When half of the components wait,
 * their unsure rows are scanned again. The largest is never scanned: the others come to it. */
#include "graph/boruvka.h"

#include "core/clock.h"
#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* All arrays but `rows`, `roots` and the last two are by row number; a component is named by its
 * root row. */
typedef struct {
    const fb_index *index;
    const fb_row_costs *costs;
    uint32_t *rows, *roots;
    size_t row_count, root_count, k;
    const fb_neighbor *lists;
    uint8_t *cursors;
    fb_neighbor *nearest; /* the nearest row outside; if that is unknown, FB_NO_ROW and a floor */
    uint32_t *components, *parents, *sizes;
    uint32_t largest;
    fb_edge *lightest;
    float *bounds; /* the lightest edge's distance */
    bool *unsure;
    uint32_t *unsure_rows;
    fb_neighbor *found;
} forest_growth;

static void offer_edge(forest_growth *growth, uint32_t row, fb_neighbor neighbor)
{
    const uint32_t component = growth->components[row];
    if (neighbor.row == FB_NO_ROW || neighbor.distance > growth->bounds[component])
        return;
    const fb_edge edge = fb_edge_between(row, neighbor.row, neighbor.distance);
    if (fb_edge_before(edge, growth->lightest[component])) {
        growth->lightest[component] = edge;
        growth->bounds[component] = edge.distance;
    }
}

static void offer_listed_edges(forest_growth *growth)
{
    for (size_t i = 0; i < growth->root_count; i++) {
        const uint32_t root = growth->roots[i];
        growth->lightest[root] = (fb_edge){INFINITY, FB_NO_ROW, FB_NO_ROW};
        growth->bounds[root] = INFINITY;
        growth->unsure[root] = false;
    }
    const uint32_t *components = growth->components;
    for (size_t i = 0; i < growth->row_count; i++) {
        const uint32_t row = growth->rows[i];
        fb_neighbor *nearest = &growth->nearest[row];
        while (nearest->row != FB_NO_ROW && components[nearest->row] == components[row]) {
            if (growth->cursors[row] < growth->k)
                *nearest = growth->lists[row * growth->k + growth->cursors[row]++];
            else
                nearest->row = FB_NO_ROW;
        }
        offer_edge(growth, row, *nearest);
    }
}

/* Marks the unsure components. Returns the number of rows to scan, or 0 while waiting will do. */
static size_t find_unsure_rows(forest_growth *growth)
{
    size_t rows = 0, waiting = 0;
    for (size_t i = 0; i < growth->row_count; i++) {
        const uint32_t row = growth->rows[i], component = growth->components[row];
        const fb_neighbor nearest = growth->nearest[row];
        if ((nearest.row != FB_NO_ROW) | (nearest.distance > growth->bounds[component]))
            continue;
        if (component != growth->largest) {
            growth->unsure_rows[rows++] = row;
            waiting += !growth->unsure[component];
        }
        growth->unsure[component] = true;
    }
    return 2 * waiting >= growth->root_count - 1 ? rows : 0;
}

static fb_status rescan(forest_growth *growth, size_t count, fb_context *context, fb_error *error)
{
    const fb_outside_query query = {growth->components, growth->bounds, growth->unsure_rows, count,
                                    growth->costs};
    FB_TRY(growth->index->ops->outside(growth->index, &query, growth->found, context, error));
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = growth->unsure_rows[i];
        const fb_neighbor found = growth->found[i];
        if (found.row != FB_NO_ROW || found.distance > growth->nearest[row].distance)
            growth->nearest[row] = found;
        offer_edge(growth, row, found);
        growth->unsure[growth->components[row]] = false;
    }
    return FB_OK;
}

static uint32_t find_root(uint32_t *parents, uint32_t row)
{
    while (parents[row] != row)
        row = parents[row] = parents[parents[row]];
    return row;
}

/* Returns the number of edges added. Edges are totally ordered, so the only cycle possible is two
 * components choosing the same one. */
static size_t join_components(forest_growth *growth, fb_edge *edges)
{
    uint32_t *parents = growth->parents, *sizes = growth->sizes;
    size_t added = 0;
    for (size_t i = 0; i < growth->root_count; i++) {
        if (growth->unsure[growth->roots[i]])
            continue;
        const fb_edge edge = growth->lightest[growth->roots[i]];
        const uint32_t a = find_root(parents, growth->components[edge.low]);
        const uint32_t b = find_root(parents, growth->components[edge.high]);
        if (a == b)
            continue;
        const uint32_t big = sizes[a] >= sizes[b] ? a : b, small = a ^ b ^ big;
        parents[small] = big;
        sizes[big] += sizes[small];
        if (sizes[big] > sizes[growth->largest])
            growth->largest = big;
        edges[added++] = edge;
    }
    size_t kept = 0;
    for (size_t i = 0; i < growth->root_count; i++) {
        const uint32_t old = growth->roots[i];
        parents[old] = find_root(parents, old);
        growth->roots[kept] = old;
        kept += parents[old] == old;
    }
    growth->root_count = kept;
    for (size_t i = 0; i < growth->row_count; i++)
        growth->components[growth->rows[i]] = parents[growth->components[growth->rows[i]]];
    return added;
}

static void start_growth(forest_growth *growth)
{
    const fb_index *index = growth->index;
    for (uint32_t row = 0; row < index->rows.rows; row++) {
        growth->components[row] = growth->parents[row] = row;
        growth->sizes[row] = 1;
        growth->bounds[row] = INFINITY;
        growth->cursors[row] = 1;
        growth->nearest[row] = growth->lists[row * growth->k];
        if (!index->original || index->original[row] == row) {
            growth->rows[growth->row_count++] = row;
            growth->roots[growth->root_count++] = row;
        }
    }
}

static fb_status grow(forest_growth *growth, fb_edge *edges, size_t *count, fb_context *context,
                      fb_error *error)
{
    double time = fb_now();
    start_growth(growth);
    while (growth->root_count > 1) {
        FB_TRY(fb_context_poll(context, "tree", (double)*count / (double)growth->row_count, error));
        offer_listed_edges(growth);
        const size_t unsure_rows = find_unsure_rows(growth);
        if (unsure_rows > 0) {
            fb_trace_phase(&context->trace, "tree", time);
            FB_TRY(rescan(growth, unsure_rows, context, error));
            time = fb_now();
        }
        *count += join_components(growth, edges + *count);
    }
    fb_trace_phase(&context->trace, "tree", time);
    return FB_OK;
}

fb_status fb_boruvka(const fb_index *index, const fb_row_costs *costs, const fb_neighbor *lists,
                     size_t k, fb_edge *edges, size_t *count, fb_context *context, fb_error *error)
{
    const size_t rows = index->rows.rows;
    fb_arena arena = {0};
    forest_growth growth = {
        .index = index,
        .costs = costs,
        .lists = lists,
        .k = k,
        .rows = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .roots = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .cursors = fb_arena_alloc(&arena, rows, sizeof(uint8_t)),
        .nearest = fb_arena_alloc(&arena, rows, sizeof(fb_neighbor)),
        .components = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .parents = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .sizes = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .lightest = fb_arena_alloc(&arena, rows, sizeof(fb_edge)),
        .bounds = fb_arena_alloc(&arena, rows, sizeof(float)),
        .unsure = fb_arena_alloc(&arena, rows, sizeof(bool)),
        .unsure_rows = fb_arena_alloc(&arena, rows, sizeof(uint32_t)),
        .found = fb_arena_alloc(&arena, rows, sizeof(fb_neighbor)),
    };
    const fb_status status =
        arena.failed ? FB_OUT_OF_MEMORY(error) : grow(&growth, edges, count, context, error);
    fb_arena_free(&arena);
    return status;
}
