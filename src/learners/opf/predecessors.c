#include "learners/opf/predecessors.h"

#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    uint32_t parent;    /* in the union-find sets */
    uint32_t degree;    /* edges kept and not yet followed */
    uint32_t neighbors; /* their other ends, folded by exclusive or */
} path_node;

static uint32_t find_set(path_node *nodes, uint32_t row)
{
    while (nodes[row].parent != row) {
        nodes[row].parent = nodes[nodes[row].parent].parent;
        row = nodes[row].parent;
    }
    return row;
}

/* Kruskal's algorithm with all prototypes joined from the start. It keeps one tree per prototype,
 * in which each row's path to the root has the least possible heaviest edge. */
static void keep_optimum_paths(const fb_forest *forest, uint32_t first_prototype, path_node *nodes)
{
    for (uint32_t row = 0; row < forest->rows; row++)
        nodes[row] = (path_node){.parent = forest->prototypes[row] ? first_prototype : row};
    for (size_t i = 0; i + 1 < forest->rows; i++) {
        const fb_edge edge = forest->edges[i];
        const uint32_t low_set = find_set(nodes, edge.low), high_set = find_set(nodes, edge.high);
        if (low_set == high_set)
            continue;
        nodes[high_set].parent = low_set;
        nodes[edge.low].degree++;
        nodes[edge.high].degree++;
        nodes[edge.low].neighbors ^= edge.high;
        nodes[edge.high].neighbors ^= edge.low;
    }
}

/* A leaf's one edge leads to its predecessor. Peeling it off may make that a leaf in turn. */
static void point_at_roots(const fb_forest *forest, path_node *nodes, uint32_t *predecessors)
{
    for (uint32_t start = 0; start < forest->rows; start++) {
        for (uint32_t row = start; !forest->prototypes[row] && nodes[row].degree == 1;) {
            const uint32_t next = predecessors[row] = nodes[row].neighbors;
            nodes[row].degree = 0;
            nodes[next].degree--;
            nodes[next].neighbors ^= row;
            row = next;
        }
    }
}

fb_status fb_find_predecessors(fb_forest *forest, fb_error *error)
{
    for (size_t row = 0; row < forest->rows; row++)
        forest->predecessors[row] = FB_NO_ROW;
    const uint8_t *prototype = memchr(forest->prototypes, 1, forest->rows);
    if (!prototype)
        return FB_OK;

    path_node *nodes = fb_alloc(forest->rows, sizeof *nodes);
    if (!nodes)
        return FB_OUT_OF_MEMORY(error);
    fb_forest_sort(forest);
    keep_optimum_paths(forest, (uint32_t)(prototype - forest->prototypes), nodes);
    point_at_roots(forest, nodes, forest->predecessors);
    free(nodes);
    return FB_OK;
}

fb_status fb_costs_from_predecessors(fb_metric_id metric, fb_matrix rows,
                                     const uint32_t *predecessors, float *costs, fb_error *error)
{
    const float unknown = -1;
    uint32_t *path = fb_alloc(rows.rows, sizeof *path);
    if (!path)
        return FB_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < rows.rows; row++)
        costs[row] = predecessors[row] == FB_NO_ROW ? 0 : unknown;

    /* Climbs to a row whose cost is known, and hands costs back down. */
    for (uint32_t start = 0; start < rows.rows; start++) {
        size_t length = 0;
        for (uint32_t row = start; costs[row] == unknown; row = predecessors[row]) {
            if (length == rows.rows) {
                free(path);
                return FB_FAIL(error, FB_INVALID, "the path from row %zu reaches no prototype",
                               (size_t)start + 1);
            }
            path[length++] = row;
        }
        while (length > 0) {
            const uint32_t row = path[--length], before = predecessors[row];
            const float edge =
                fb_distance(metric, fb_row(rows, row), fb_row(rows, before), rows.features);
            costs[row] = edge > costs[before] ? edge : costs[before];
        }
    }
    free(path);
    return FB_OK;
}
