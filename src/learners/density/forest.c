#include "learners/density/forest.h"

#include <math.h>
#include <stdlib.h>

bool fb_density_forest_init(fb_density_forest *forest, const fb_weighted_lists *graph)
{
    const size_t rows = graph->count;
    *forest = (fb_density_forest){.graph = graph};
    forest->densities = fb_arena_alloc(&forest->arena, rows, sizeof(double));
    forest->values = fb_arena_alloc(&forest->arena, rows, sizeof(double));
    forest->roots = fb_arena_alloc(&forest->arena, rows, sizeof(uint32_t));
    forest->first_arcs = fb_arena_alloc(&forest->arena, rows, sizeof(size_t));
    forest->sorted = fb_arena_alloc(&forest->arena, rows, sizeof(fb_valued_row));
    forest->spare = fb_arena_alloc(&forest->arena, rows, sizeof(fb_valued_row));
    forest->flags = fb_arena_alloc(&forest->arena, rows, sizeof(uint8_t));
    return !forest->arena.failed;
}

void fb_density_forest_free(fb_density_forest *forest)
{
    fb_arena_free(&forest->arena);
    free(forest->arcs);
    free(forest->queue.items);
    *forest = (fb_density_forest){0};
}

/* ---- Plateaus ---- */

/* Whether `row` has among its k nearest the row `other`, which is at that weight from it. */
static bool has_arc(const fb_density_forest *forest, uint32_t row, uint32_t other, double weight)
{
    const size_t last = row * forest->graph->k_max + forest->k - 1;
    const double heaviest = forest->graph->weights[last];
    return weight < heaviest || (weight == heaviest && other <= forest->graph->rows[last]);
}

static bool shares_density(const fb_density_forest *forest, size_t place)
{
    const fb_valued_row *own = forest->sorted + place;
    return (place > 0 && own[-1].value == own->value) ||
           (place + 1 < forest->graph->count && own[1].value == own->value);
}

static bool add_plateau_arcs(fb_density_forest *forest)
{
    const fb_weighted_lists *graph = forest->graph;
    size_t count = 0;
    for (size_t place = 0; place < graph->count; place++) {
        if (!shares_density(forest, place))
            continue;
        const fb_valued_row to = forest->sorted[place];
        for (size_t i = to.row * graph->k_max, end = i + forest->k; i < end; i++) {
            const uint32_t from = graph->rows[i];
            if (forest->densities[from] != to.value ||
                has_arc(forest, from, to.row, graph->weights[i]))
                continue;
            if (!fb_reserve(&forest->arcs, &forest->arc_capacity, count + 1, sizeof *forest->arcs))
                return false;
            forest->arcs[count] =
                (fb_plateau_arc){to.row, graph->weights[i], fb_first_plateau_arc(forest, from)};
            forest->first_arcs[from] = count++;
            forest->flags[from] |= FB_ROW_HAS_PLATEAU_ARCS;
        }
    }
    return true;
}

/* ---- The competition ---- */

static void offer(fb_density_forest *forest, uint32_t from, uint32_t to, const int32_t *labels)
{
    const double value = fb_density_offer(forest->values[from], forest->densities[to]);
    if (value <= forest->values[to] || (labels && labels[from] != labels[to]))
        return;
    forest->values[to] = value;
    forest->roots[to] = forest->roots[from];
    forest->flags[to] |= value == forest->densities[to] ? FB_ROW_CLOSED : 0;
    if (forest->flags[to] & FB_ROW_QUEUED)
        fb_row_queue_add(&forest->queue, (fb_valued_row){value, to});
}

static void take(fb_density_forest *forest, uint32_t row, const int32_t *labels)
{
    uint8_t *flags = forest->flags;
    flags[row] |= FB_ROW_TAKEN | FB_ROW_CLOSED;
    if (forest->roots[row] == row)
        forest->values[row] = forest->densities[row];
    const uint32_t *neighbors = forest->graph->rows + row * forest->graph->k_max;
    for (size_t i = 0, k = forest->k; i < k; i++) {
        if (!(flags[neighbors[i]] & FB_ROW_CLOSED))
            offer(forest, row, neighbors[i], labels);
    }
    for (size_t arc = fb_first_plateau_arc(forest, row); arc != FB_NO_ARC;
         arc = forest->arcs[arc].next) {
        if (!(flags[forest->arcs[arc].to] & FB_ROW_CLOSED))
            offer(forest, row, forest->arcs[arc].to, labels);
    }
}

/* A row whose value rose is in the queue more than once. */
static void take_before(fb_density_forest *forest, fb_valued_row limit, const int32_t *labels)
{
    fb_row_queue *queue = &forest->queue;
    while (queue->count > 0 && fb_valued_before(queue->items[0], limit)) {
        const uint32_t row = fb_row_queue_take(queue);
        if (!(forest->flags[row] & FB_ROW_TAKEN))
            take(forest, row, labels);
    }
}

static void prefetch_row(const fb_density_forest *forest, uint32_t row)
{
    fb_prefetch_list(forest->graph->rows + row * forest->graph->k_max,
                     forest->k * sizeof(uint32_t));
    __builtin_prefetch(&forest->values[row]);
    __builtin_prefetch(&forest->roots[row]);
}

/* Rows are taken in order of value. No value exceeds the row's density, so a row need not wait in
 * the queue until the turn of its density has come, and by then most have that very value. */
static void compete(fb_density_forest *forest, const int32_t *labels)
{
    enum { LOOKAHEAD = 6 };
    const size_t rows = forest->graph->count;
    for (size_t place = 0; place < rows; place++) {
        if (place + LOOKAHEAD < rows)
            prefetch_row(forest, forest->sorted[place + LOOKAHEAD].row);
        take_before(forest, forest->sorted[place], labels);
        const uint32_t row = forest->sorted[place].row;
        if (forest->flags[row] & FB_ROW_CLOSED) {
            take(forest, row, labels);
        } else {
            forest->flags[row] |= FB_ROW_QUEUED;
            fb_row_queue_add(&forest->queue, (fb_valued_row){forest->values[row], row});
        }
    }
    take_before(forest, (fb_valued_row){-INFINITY, 0}, labels);
}

bool fb_density_forest_grow(fb_density_forest *forest, size_t k, double handicap,
                            const int32_t *labels)
{
    const size_t rows = forest->graph->count;
    forest->k = k;
    forest->scale = fb_find_densities(forest->graph, k, forest->densities);
    fb_sort_by_density(forest->densities, rows, forest->sorted, forest->spare);
    for (uint32_t row = 0; row < rows; row++) {
        forest->values[row] = forest->densities[row] - handicap;
        forest->roots[row] = row;
        forest->flags[row] = 0;
    }
    if (!add_plateau_arcs(forest))
        return false;
    compete(forest, labels);
    return !forest->queue.failed;
}
