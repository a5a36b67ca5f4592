#include "learners/opf/forest.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

fb_status fb_forest_init(fb_forest *forest, size_t rows, fb_error *error)
{
    *forest = (fb_forest){
        .rows = rows,
        .edges = fb_alloc(rows, sizeof *forest->edges),
        .prototypes = fb_alloc(rows, sizeof *forest->prototypes),
        .costs = fb_alloc(rows, sizeof *forest->costs),
        .labels = fb_alloc(rows, sizeof *forest->labels),
        .predecessors = fb_alloc(rows, sizeof *forest->predecessors),
    };
    if (forest->edges && forest->prototypes && forest->costs && forest->labels &&
        forest->predecessors)
        return FB_OK;
    fb_forest_free(forest);
    return FB_OUT_OF_MEMORY(error);
}

void fb_forest_free(fb_forest *forest)
{
    free(forest->edges);
    free(forest->prototypes);
    free(forest->costs);
    free(forest->labels);
    free(forest->predecessors);
    *forest = (fb_forest){0};
}

size_t fb_forest_mark(fb_forest *forest, const int32_t *labels)
{
    memcpy(forest->labels, labels, forest->rows * sizeof *labels);
    memset(forest->prototypes, 0, forest->rows);
    for (size_t i = 0; i + 1 < forest->rows; i++) {
        const fb_edge edge = forest->edges[i];
        const uint8_t crosses = labels[edge.low] != labels[edge.high];
        forest->prototypes[edge.low] |= crosses;
        forest->prototypes[edge.high] |= crosses;
    }
    size_t count = 0;
    for (size_t row = 0; row < forest->rows; row++)
        count += forest->prototypes[row];
    return count;
}

/* A row's edges, folded together by exclusive or: with one edge left, that edge can be read off.
 * Distances and costs are held as their bits, which order as they do. */
typedef struct {
    uint32_t degree, neighbors, distances, cost;
} tree_node;

static void toggle_edge(tree_node *node, uint32_t neighbor, uint32_t distance)
{
    node->neighbors ^= neighbor;
    node->distances ^= distance;
}

static void offer_path(tree_node *to, const tree_node *from, uint32_t distance)
{
    const uint32_t cost = from->cost > distance ? from->cost : distance;
    to->cost = cost < to->cost ? cost : to->cost;
}

/* A path in a tree climbs and then descends. So costs are passed up as leaves are peeled off, and
 * down again in the reverse order: linear time, with no sorting. */
static void spread_costs(tree_node *nodes, uint32_t *queue, size_t rows)
{
    size_t queued = 0;
    for (uint32_t row = 0; row < rows; row++) {
        queue[queued] = row;
        queued += nodes[row].degree == 1;
    }
    for (size_t i = 0; i + 1 < rows; i++) {
        const tree_node *leaf = &nodes[queue[i]];
        tree_node *parent = &nodes[leaf->neighbors];
        toggle_edge(parent, queue[i], leaf->distances);
        offer_path(parent, leaf, leaf->distances);
        queue[queued] = leaf->neighbors;
        queued += --parent->degree == 1;
    }
    for (size_t i = rows - 1; i-- > 0;) {
        tree_node *child = &nodes[queue[i]];
        offer_path(child, &nodes[child->neighbors], child->distances);
    }
}

fb_status fb_forest_propagate(fb_forest *forest, const int32_t *labels, fb_error *error)
{
    const size_t rows = forest->rows;
    if (fb_forest_mark(forest, labels) == 0) {
        memset(forest->costs, 0, rows * sizeof *forest->costs);
        return FB_OK;
    }
    fb_arena arena = {0};
    tree_node *nodes = fb_arena_alloc(&arena, rows, sizeof *nodes);
    uint32_t *queue = fb_arena_alloc(&arena, rows + 1, sizeof *queue);
    if (arena.failed) {
        fb_arena_free(&arena);
        return FB_OUT_OF_MEMORY(error);
    }
    for (size_t row = 0; row < rows; row++)
        nodes[row] = (tree_node){.cost = forest->prototypes[row] ? 0 : fb_float_bits(INFINITY)};
    for (size_t i = 0; i + 1 < rows; i++) {
        const fb_edge edge = forest->edges[i];
        toggle_edge(&nodes[edge.low], edge.high, fb_float_bits(edge.distance));
        toggle_edge(&nodes[edge.high], edge.low, fb_float_bits(edge.distance));
        nodes[edge.low].degree++;
        nodes[edge.high].degree++;
    }
    spread_costs(nodes, queue, rows);
    for (size_t row = 0; row < rows; row++)
        memcpy(&forest->costs[row], &nodes[row].cost, sizeof(float));
    fb_arena_free(&arena);
    return FB_OK;
}

static int compare_edges(const void *a, const void *b)
{
    const fb_edge first = *(const fb_edge *)a, second = *(const fb_edge *)b;
    return fb_edge_before(second, first) - fb_edge_before(first, second);
}

void fb_forest_sort(fb_forest *forest)
{
    if (forest->rows > 1)
        qsort(forest->edges, forest->rows - 1, sizeof *forest->edges, compare_edges);
}
