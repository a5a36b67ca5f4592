/* The parallel passes over a tree, against Kruskal's algorithm and qsort. */
#include "support/support.h"

#include "core/memory.h"
#include "core/random.h"
#include "graph/minimax.h"
#include "graph/sort_edges.h"

#include <stdlib.h>

typedef struct {
    size_t rows, reach, weights, source_every;
} tree_kind;

/* Each row hangs from one of the `reach` before it. With no `weights`, edges grow along the tree.
 */
static const tree_kind kinds[] = {
    {1, 1, 1, 1},       {2, 1, 1, 2},       {40000, 40000, 1 << 30, 100}, {40000, 3, 4, 5000},
    {9000, 1, 0, 9000}, {9000, 1, 1, 3000}, {9000, 9000, 2, 2},           {500, 5, 50, 1},
};

static fb_edge *make_tree(tree_kind kind, uint8_t *sources)
{
    fb_random random = {kind.rows + kind.reach};
    fb_edge *edges = must_alloc(kind.rows, sizeof *edges);
    for (size_t i = 0; i < kind.rows; i++) {
        const size_t parent = i ? i - 1 - fb_random_below(&random, fb_min_size(i, kind.reach)) : 0;
        const size_t weight = kind.weights ? fb_random_below(&random, kind.weights) : i;
        const uint32_t row = (uint32_t)(i * 7919 % kind.rows);
        edges[i ? i - 1 : 0] =
            fb_edge_between(row, (uint32_t)(parent * 7919 % kind.rows), (float)weight);
        sources[row] = (kind.rows - 1 - i) % kind.source_every == 0;
    }
    return edges;
}

static int compare_edges(const void *a, const void *b)
{
    const fb_edge first = *(const fb_edge *)a, second = *(const fb_edge *)b;
    return fb_edge_before(second, first) - fb_edge_before(first, second);
}

static size_t find_set(size_t *sets, size_t row)
{
    while (sets[row] != row)
        row = sets[row] = sets[sets[row]];
    return row;
}

/* Every edge that Kruskal keeps is the way out of one of its ends, and carries the cost. */
static void assert_paths(const fb_edge *sorted, size_t rows, const uint8_t *sources,
                         const float *costs, const uint32_t *predecessors)
{
    size_t *sets = must_alloc(rows + 1, sizeof *sets);
    for (size_t row = 0; row <= rows; row++)
        sets[row] = row < rows && sources[row] ? rows : row;
    for (size_t row = 0; row < rows; row++)
        assert_true(!sources[row] || (costs[row] == 0 && predecessors[row] == FB_NO_ROW));
    for (size_t i = 0; i + 1 < rows; i++) {
        const fb_edge edge = sorted[i];
        const size_t a = find_set(sets, edge.low), b = find_set(sets, edge.high);
        const bool down = predecessors[edge.high] == edge.low;
        assert_int_equal(down + (predecessors[edge.low] == edge.high), a != b);
        const float before = costs[down ? edge.low : edge.high];
        assert_true(a == b || costs[down ? edge.high : edge.low] ==
                                  (before > edge.distance ? before : edge.distance));
        sets[a] = b;
    }
    free(sets);
}

static void paths_and_order_match_the_plain_ones(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * FB_COUNT(kinds); i++) {
        const size_t rows = kinds[i / 2].rows;
        const fb_threads threads = {NULL, i % 2 ? 3 : 1};
        fb_arena arena = {0};
        uint8_t *sources = fb_arena_zero(&arena, rows, sizeof *sources);
        float *costs = fb_arena_zero(&arena, rows, sizeof *costs);
        uint32_t *predecessors = fb_arena_zero(&arena, rows, sizeof *predecessors);
        fb_edge *edges = make_tree(kinds[i / 2], sources),
                *sorted = make_tree(kinds[i / 2], sources);
        qsort(sorted, rows - 1, sizeof *sorted, compare_edges);
        assert_ok(
            fb_minimax_paths(edges, rows, sources, costs, predecessors, threads, &test_error));
        assert_paths(sorted, rows, sources, costs, predecessors);
        fb_sort_edges(edges, rows - 1, threads);
        assert_memory_equal(edges, sorted, (rows - 1) * sizeof *edges);
        free(edges);
        free(sorted);
        fb_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(paths_and_order_match_the_plain_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
