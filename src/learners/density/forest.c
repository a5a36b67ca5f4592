#include "learners/density/forest.h"

#include <math.h>
#include <stdlib.h>

bool fb_density_forest_init(fb_density_forest *forest, const fb_weighted_lists *graph)
{
    const size_t rows = graph->count;
    *forest = (fb_density_forest){graph, .leaves = 1};
    while (forest->leaves < rows)
        forest->leaves *= 2;
    forest->densities = fb_arena_alloc(&forest->arena, rows, sizeof(double));
    forest->values = fb_arena_alloc(&forest->arena, rows, sizeof(double));
    forest->roots = fb_arena_alloc(&forest->arena, rows, sizeof(uint32_t));
    forest->first_arcs = fb_arena_alloc(&forest->arena, rows, sizeof(size_t));
    forest->bars = fb_arena_alloc(&forest->arena, rows, sizeof(double));
    forest->queue = fb_arena_alloc(&forest->arena, 2 * forest->leaves, sizeof(double));
    return !forest->arena.failed;
}

void fb_density_forest_free(fb_density_forest *forest)
{
    fb_arena_free(&forest->arena);
    free(forest->arcs);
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

static bool add_plateau_arcs(fb_density_forest *forest)
{
    const fb_weighted_lists *graph = forest->graph;
    const double *densities = forest->densities;
    for (size_t row = 0; row < graph->count; row++)
        forest->first_arcs[row] = FB_NO_ARC;
    size_t count = 0;
    for (uint32_t row = 0; row < graph->count; row++) {
        const double density = densities[row];
        for (size_t i = row * graph->k_max, end = i + forest->k; i < end; i++) {
            const uint32_t from = graph->rows[i];
            if (densities[from] != density || has_arc(forest, from, row, graph->weights[i]))
                continue;
            if (!fb_reserve(&forest->arcs, &forest->arc_capacity, count + 1, sizeof *forest->arcs))
                return false;
            forest->arcs[count] =
                (fb_plateau_arc){row, graph->weights[i], forest->first_arcs[from]};
            forest->first_arcs[from] = count++;
        }
    }
    return true;
}

/* ---- The queue ---- */

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static void fill_queue(fb_density_forest *forest)
{
    double *queue = forest->queue;
    for (size_t row = 0; row < forest->leaves; row++)
        queue[forest->leaves + row] = row < forest->graph->count ? forest->values[row] : -INFINITY;
    for (size_t node = forest->leaves - 1; node > 0; node--)
        queue[node] = greater(queue[2 * node], queue[2 * node + 1]);
}

/* Takes out the row of greatest value, and of equals the lowest. */
static uint32_t take_greatest(double *queue, size_t leaves)
{
    size_t leaf = 1;
    while (leaf < leaves)
        leaf = 2 * leaf + (queue[2 * leaf] < queue[2 * leaf + 1]);
    double left = queue[leaf] = -INFINITY;
    for (size_t node = leaf; node > 1; node /= 2)
        queue[node / 2] = left = greater(left, queue[node ^ 1]);
    return (uint32_t)(leaf - leaves);
}

static void raise_value(double *queue, size_t leaf, double value)
{
    for (size_t node = leaf; node > 0 && queue[node] < value; node /= 2)
        queue[node] = value;
}

/* ---- The competition ---- */

static void conquer(fb_density_forest *forest, uint32_t from, uint32_t to, const int32_t *labels)
{
    if (labels && labels[from] != labels[to])
        return;
    const double value = fb_density_offer(forest->values[from], forest->densities[to]);
    forest->values[to] = value;
    forest->bars[to] = value < forest->densities[to] ? value : INFINITY;
    forest->roots[to] = forest->roots[from];
    raise_value(forest->queue, forest->leaves + to, value);
}

static void make_offers(fb_density_forest *forest, uint32_t from, const int32_t *labels)
{
    const uint32_t *neighbors = forest->graph->rows + from * forest->graph->k_max;
    const double value = forest->values[from], *bars = forest->bars;
    for (size_t i = 0, k = forest->k; i < k; i++) {
        if (value > bars[neighbors[i]])
            conquer(forest, from, neighbors[i], labels);
    }
    for (size_t arc = forest->first_arcs[from]; arc != FB_NO_ARC; arc = forest->arcs[arc].next) {
        if (value > bars[forest->arcs[arc].to])
            conquer(forest, from, forest->arcs[arc].to, labels);
    }
}

bool fb_density_forest_grow(fb_density_forest *forest, size_t k, double handicap,
                            const int32_t *labels)
{
    const size_t rows = forest->graph->count;
    forest->k = k;
    forest->scale = fb_find_densities(forest->graph, k, forest->densities);
    if (!add_plateau_arcs(forest))
        return false;
    for (uint32_t row = 0; row < rows; row++) {
        const double start = forest->values[row] = forest->densities[row] - handicap;
        forest->bars[row] = start < forest->densities[row] ? start : INFINITY;
        forest->roots[row] = row;
    }
    fill_queue(forest);
    for (size_t taken = 0; taken < rows; taken++) {
        const uint32_t row = take_greatest(forest->queue, forest->leaves);
        forest->bars[row] = INFINITY;
        if (forest->roots[row] == row)
            forest->values[row] = forest->densities[row];
        make_offers(forest, row, labels);
    }
    return true;
}
