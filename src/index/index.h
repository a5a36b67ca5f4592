/* The queries under all learners. An index is built once, by a back end (backend.h), and then only
 * read, so any number of contexts may query it at once. Arguments and answers are in host memory,
 * and name rows by their number in the indexed matrix. A list with too few neighbours ends in
 * fb_no_neighbor(). */
#ifndef FB_INDEX_INDEX_H
#define FB_INDEX_INDEX_H

#include "core/context.h"
#include "index/neighbor.h"

typedef struct fb_index_ops fb_index_ops;

/* The head of each back end's index. The rows are borrowed. */
typedef struct {
    const fb_index_ops *ops;
    const fb_metric *metric;
    fb_matrix rows;
    float magnitude; /* of the rows (metric/check.h) */
    /* Per row, the lowest row identical to it; NULL if no row was left out. A row that was left
     * out is in no answer, and its own list is empty. */
    const uint32_t *original;
    size_t list_length;    /* the k that suits a spanning tree on this index */
    bool descends;         /* it searches down a tree, so to search again is cheap */
    const uint32_t *order; /* optional: the rows that were not left out, near ones together */
} fb_index;

/* Boruvka's algorithm searches again once one component in so many waits for that. Waiting is free,
 * and a component that others absorb may never need its search. */
static inline size_t fb_rescan_patience(const fb_index *index)
{
    return index->descends ? 8 : 2;
}

/* A cost for each row, such as an OPF cost or a core distance: the head of the form in which one
 * index reads them. They are borrowed, and equal for identical rows if any were left out. */
typedef struct {
    const float *costs;
} fb_row_costs;

/* A pair's distance, raised to the costs of both rows. */
static inline float fb_reachability(float distance, float cost, float other_cost)
{
    const float floor = cost > other_cost ? cost : other_cost;
    return distance > floor ? distance : floor;
}

/* One share of a job that several ranks divide; {0, 1} is the whole. */
typedef struct {
    size_t index, count;
} fb_share;

/* The question of one Boruvka round: for each of `rows`, the nearest row in another component.
 * Only each component's lightest edge is sure to be found. A row whose answer would be longer
 * than its component's bound, or than an edge found for that component, may get FB_NO_ROW, with a
 * distance that no row outside is nearer than. */
typedef struct {
    const uint32_t *components; /* per indexed row, a row number that names its component */
    const float *bounds;        /* by component name; INFINITY when no edge is known */
    const uint32_t *rows;
    size_t count;
    const fb_row_costs *costs; /* optional: a pair's distance is then at least both rows' costs */
} fb_outside_query;

/* For each query, the row with the least (max(cost, distance), cost, row), and that maximum. */
typedef struct {
    fb_matrix queries;
    const fb_row_costs *costs;
    /* Optional: each indexed row's group, and for each query a group whose rows may not answer. */
    const uint32_t *groups, *barred;
} fb_cheapest_query;

/* The minimum spanning tree of the rows that were not left out. Both parts are optional. */
typedef struct {
    const fb_row_costs *costs; /* they count as they do in `outside` */
    const fb_neighbor *graph;  /* the index's own, of `k` neighbours, if the caller has it */
    size_t k;
} fb_tree_query;

/* In a tree, both ends of each edge between two labels are sources. The costs and predecessors are
 * those of graph/minimax.h; with no source, they are 0 and FB_NO_ROW. */
typedef struct {
    size_t rows;
    const fb_edge *edges;
    const int32_t *labels;
    uint8_t *sources;
    float *costs;
    uint32_t *predecessors;
} fb_boundary_paths;

/* An approximate index answers only `nearest` and `graph`. Queries must have passed
 * fb_index_check. */
struct fb_index_ops {
    void (*free)(fb_index *index);

    /* The k nearest rows of each query, by (distance, row), into queries.rows x k `lists`. */
    fb_status (*nearest)(const fb_index *index, fb_matrix queries, size_t k, fb_neighbor *lists,
                         fb_context *context, fb_error *error);

    /* The same for the indexed rows themselves; a row is not its own neighbour. One share sees
     * only some of the pairs: merging all shares' lists, less repeats, gives the whole answer. */
    fb_status (*graph)(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                       fb_context *context, fb_error *error);

    /* One answer for each of query->rows. */
    fb_status (*outside)(const fb_index *index, const fb_outside_query *query, fb_neighbor *found,
                         fb_context *context, fb_error *error);

    fb_status (*cheapest)(const fb_index *index, const fb_cheapest_query *query,
                          fb_neighbor *winners, fb_context *context, fb_error *error);

    /* Free the costs before the index. */
    fb_status (*build_costs)(const fb_index *index, const float *costs, fb_row_costs **built,
                             fb_context *context, fb_error *error);
    void (*free_costs)(const fb_index *index, fb_row_costs *costs);

    /* Optional: takes over from graph/boruvka.h. Writes the edges in any order. */
    fb_status (*spanning_tree)(const fb_index *index, const fb_tree_query *query, fb_edge *edges,
                               size_t *count, fb_context *context, fb_error *error);

    /* Optional: takes over from graph/minimax.h for a large tree. */
    fb_status (*boundary_paths)(const fb_boundary_paths *paths, fb_context *context,
                                fb_error *error);

    /* Optional: fb_index_check, for a back end that also takes rows in its device's memory. */
    fb_status (*check)(const fb_index *index, fb_matrix queries, fb_context *context,
                       fb_error *error);
};

/* Refuses queries that the index cannot measure. Its cost does not grow with the index. */
fb_status fb_index_check(const fb_index *index, fb_matrix queries, fb_context *context,
                         fb_error *error);

/* The same, where the queries and the indexed rows are both in host memory. */
fb_status fb_index_check_on_host(const fb_index *index, fb_matrix queries, fb_context *context,
                                 fb_error *error);

/* Both take NULL too. */
void fb_index_free(fb_index *index);
void fb_row_costs_free(const fb_index *index, fb_row_costs *costs);

#endif
