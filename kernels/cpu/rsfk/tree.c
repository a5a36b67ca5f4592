#include "cpu/rsfk/tree.h"

#include "core/memory.h"
#include "core/random.h"
#include "cpu/rsfk/codes.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    CHUNK_ROWS = 32,  /* compared with both pivots while they are in the cache */
    TASK_ROWS = 2048, /* smaller subtrees stay with their thread */
    PIVOT_DRAWS = 8,  /* tries at finding two rows that differ */
    BLIND_DEPTH = 120 /* no sound data gets this deep; from here on nodes are simply halved */
};

/* A node and its rows, order[begin .. begin + size). */
typedef struct {
    fb_rsfk_node *node;
    uint32_t *order;
    size_t begin, size, depth;
    uint64_t seed;
} branch;

static void draw_pivots(fb_matrix rows, const uint32_t *members, size_t size, fb_random *random,
                        uint32_t pivots[2])
{
    const size_t first = fb_random_below(random, size);
    pivots[0] = members[first];
    for (size_t draw = 0; draw < PIVOT_DRAWS; draw++) {
        pivots[1] = members[(first + 1 + fb_random_below(random, size - 1)) % size];
        if (fb_euclidean(fb_row(rows, pivots[0]), fb_row(rows, pivots[1]), rows.features) > 0)
            return;
    }
}

/* Whether the pivots are so far apart that rounding hardly shifts or tilts their hyperplane. */
static bool codes_suffice(const fb_rsfk_forest *forest, const uint32_t pivots[2])
{
    float apart;
    forest->kernels->to_codes(fb_rsfk_code(&forest->codes, pivots[0]), &forest->codes, pivots + 1,
                              1, &apart);
    return apart > 64 * (float)(forest->rows.features + 16);
}

/* Moves the rows nearer the first pivot to the front, and counts them. A tie is settled by a coin,
 * so that identical rows do split. */
static size_t partition(const fb_rsfk_forest *forest, const uint32_t pivots[2], uint32_t *members,
                        size_t size, fb_random *random)
{
    const bool coded = codes_suffice(forest, pivots);
    size_t left = 0;
    for (size_t start = 0; start < size; start += CHUNK_ROWS) {
        const size_t count = fb_min_size(CHUNK_ROWS, size - start);
        float to[2][CHUNK_ROWS];
        for (size_t side = 0; side < 2; side++) {
            if (coded)
                forest->kernels->to_codes(fb_rsfk_code(&forest->codes, pivots[side]),
                                          &forest->codes, members + start, count, to[side]);
            else
                forest->kernels->to_rows(fb_row(forest->rows, pivots[side]), forest->rows,
                                         members + start, count, to[side]);
        }
        for (size_t i = 0; i < count; i++) {
            const bool goes_left =
                to[0][i] == to[1][i] ? fb_random_next(random) & 1 : to[0][i] < to[1][i];
            const uint32_t row = members[start + i];
            members[start + i] = members[left];
            members[left] = row;
            left += goes_left;
        }
    }
    return left;
}

/* Trees grow in rounds. A branch of more than `most_rows` leaves its children to the next round. */
typedef struct {
    const fb_rsfk_forest *forest;
    size_t most_rows;
    branch *waiting, *next;
    size_t count; /* of the waiting ones */
    atomic_size_t next_count;
    atomic_bool failed;
    const fb_context *context;
    fb_error *stop;
    double done; /* of this round */
} tree_growth;

/* Only the caller's thread may ask the caller. */
static bool goes_on(tree_growth *growth, int thread)
{
    if (thread == 0 && !growth->failed &&
        fb_context_poll(growth->context, "growing trees", growth->done, growth->stop) != FB_OK)
        growth->failed = true;
    return !growth->failed;
}

/* Until the leaves are numbered, each holds its size in `leaf`. */
static void grow(tree_growth *growth, branch at, int thread)
{
    const fb_rsfk_forest *forest = growth->forest;
    fb_rsfk_node *node = at.node;
    node->leaf = (uint32_t)at.size;
    if (at.size <= forest->options.leaf_size || (at.size > TASK_ROWS && !goes_on(growth, thread)))
        return;
    node->children = calloc(2, sizeof *node->children);
    if (!node->children) {
        growth->failed = true;
        return;
    }
    fb_random random = {at.seed};
    uint32_t *members = at.order + at.begin;
    draw_pivots(forest->rows, members, at.size, &random, node->pivots);
    size_t left =
        at.depth < BLIND_DEPTH ? partition(forest, node->pivots, members, at.size, &random) : 0;
    if (left == 0 || left == at.size)
        left = at.size / 2;
    for (size_t side = 0; side < 2; side++) {
        const branch child = {.node = &node->children[side],
                              .order = at.order,
                              .begin = at.begin + side * left,
                              .size = side ? at.size - left : left,
                              .depth = at.depth + 1,
                              .seed = fb_random_next(&random)};
        if (child.size > growth->most_rows / 2 && at.size > growth->most_rows)
            growth->next[growth->next_count++] = child;
        else
            grow(growth, child, thread);
    }
}

static void grow_branch(void *state, size_t first, size_t end, int thread)
{
    (void)end;
    tree_growth *growth = state;
    if (thread == 0)
        growth->done = (double)first / (double)growth->count;
    if (!goes_on(growth, thread))
        return;
    const branch at = growth->waiting[first];
    for (size_t row = 0; at.depth == 0 && row < at.size; row++)
        at.order[row] = (uint32_t)row;
    grow(growth, at, thread);
}

static bool grow_in_rounds(const fb_rsfk_forest *forest, const fb_context *context, fb_error *stop)
{
    const size_t rows = forest->rows.rows, pieces = 8 * (size_t)forest->threads.count;
    const size_t trees = forest->options.trees, room = trees + 2 * pieces;
    branch *branches = fb_alloc(2 * room, sizeof *branches);
    if (!branches)
        return false;
    tree_growth growth = {.forest = forest,
                          .most_rows = fb_max_size(TASK_ROWS, fb_divide_up(trees * rows, pieces)),
                          .waiting = branches,
                          .next = branches + room,
                          .count = trees,
                          .context = context,
                          .stop = stop};
    for (size_t t = 0; t < trees; t++)
        branches[t] = (branch){.node = &forest->trees[t].root,
                               .order = forest->trees[t].rows.owners,
                               .size = rows,
                               .seed = fb_seed_for(forest->options.seed, t)};
    while (growth.count > 0) {
        fb_parallel_for(forest->threads, growth.count, 1, grow_branch, &growth);
        growth.count = atomic_exchange(&growth.next_count, 0);
        memcpy(growth.waiting, growth.next, growth.count * sizeof *branches);
    }
    free(branches);
    return !growth.failed;
}

static size_t count_leaves(const fb_rsfk_node *node)
{
    return node->children ? count_leaves(&node->children[0]) + count_leaves(&node->children[1]) : 1;
}

static void number_leaves(fb_rsfk_tree *tree, fb_rsfk_node *node)
{
    if (node->children) {
        number_leaves(tree, &node->children[0]);
        number_leaves(tree, &node->children[1]);
        return;
    }
    tree->rows.begins[tree->leaf_count + 1] = tree->rows.begins[tree->leaf_count] + node->leaf;
    node->leaf = (uint32_t)tree->leaf_count++;
}

bool fb_rsfk_grow_trees(fb_rsfk_forest *forest, const fb_context *context, fb_error *stop)
{
    const size_t count = forest->options.trees, rows = forest->rows.rows;
    fb_rsfk_tree *trees = forest->trees = fb_alloc_zero(count, sizeof *trees);
    bool failed = !trees;
    for (size_t t = 0; t < count && !failed; t++) {
        trees[t].rows.owners = fb_alloc(rows, sizeof(uint32_t));
        failed = !trees[t].rows.owners;
    }
    failed = failed || !grow_in_rounds(forest, context, stop);
    for (size_t t = 0; t < count && !failed; t++) {
        trees[t].rows.begins = fb_alloc_zero(count_leaves(&trees[t].root) + 1, sizeof(uint32_t));
        if (!trees[t].rows.begins)
            return false;
        number_leaves(&trees[t], &trees[t].root);
    }
    return !failed;
}

static void free_children(fb_rsfk_node *node)
{
    if (!node->children)
        return;
    free_children(&node->children[0]);
    free_children(&node->children[1]);
    free(node->children);
}

void fb_rsfk_free_trees(fb_rsfk_forest *forest)
{
    for (size_t t = 0; forest->trees && t < forest->options.trees; t++) {
        free_children(&forest->trees[t].root);
        free(forest->trees[t].rows.owners);
        free(forest->trees[t].rows.begins);
    }
    free(forest->trees);
}

static uint32_t find_leaf(const fb_rsfk_forest *forest, const fb_rsfk_node *node,
                          const float *query)
{
    while (node->children) {
        float to[2];
        forest->kernels->to_rows(query, forest->rows, node->pivots, 2, to);
        node = &node->children[to[1] < to[0]];
    }
    return node->leaf;
}

typedef struct {
    const fb_rsfk_forest *forest;
    const fb_rsfk_tree *tree;
    fb_matrix queries;
    uint32_t *leaves;
} leaf_finding;

static void find_leaves(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const leaf_finding *work = state;
    for (size_t q = first; q < end; q++)
        work->leaves[q] = find_leaf(work->forest, &work->tree->root, fb_row(work->queries, q));
}

bool fb_rsfk_send_down(const fb_rsfk_forest *forest, const fb_rsfk_tree *tree, fb_matrix queries,
                       fb_rsfk_lineup *lineup)
{
    uint32_t *leaves = fb_alloc(queries.rows, sizeof *leaves);
    lineup->owners = fb_alloc(queries.rows, sizeof *lineup->owners);
    lineup->begins = fb_alloc_zero(tree->leaf_count + 1, sizeof *lineup->begins);
    if (!leaves || !lineup->owners || !lineup->begins) {
        free(leaves);
        return false;
    }
    fb_parallel_for(forest->threads, queries.rows, 64, find_leaves,
                    &(leaf_finding){forest, tree, queries, leaves});

    /* A counting sort: each leaf's end moves down to its beginning. */
    for (size_t q = 0; q < queries.rows; q++)
        lineup->begins[leaves[q]]++;
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++)
        lineup->begins[leaf + 1] += lineup->begins[leaf];
    for (size_t q = 0; q < queries.rows; q++)
        lineup->owners[--lineup->begins[leaves[q]]] = (uint32_t)q;
    free(leaves);
    return true;
}
