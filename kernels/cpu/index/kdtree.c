#include "cpu/index/kdtree.h"

enum {
    SAMPLE = 16,      /* rows from which a small node chooses its feature */
    WIDE_SAMPLE = 64, /* and a large one */
    /* Larger nodes are cut at the mean, which keeps clusters and categories whole. Smaller ones
     * are cut by count, which fills the panels. */
    BALANCED_BELOW = 8 * FB_PANEL,
    LEAST_CHILD = FB_PANEL / 2,
    MOST_MEAN_CUTS = 48,
    TASK_ROWS = 2048,
};

typedef struct {
    float value;
    uint32_t row;
} keyed_row;

typedef struct {
    size_t at, first, count;
    int depth;
} branch;

/* A node over `count` rows owns nodes_for(count) places in `nodes`, so that threads need not agree
 * on numbers; the gaps are closed afterwards. */
typedef struct {
    fb_matrix rows;
    uint32_t *order;
    keyed_row *keys;
    fb_kd_node *nodes;
    float *sums; /* per thread, `stride` sums and as many sums of squares */
    size_t stride;
    branch *waiting, *next; /* large branches wait for the next round */
    size_t next_count;
} builder;

/* Leaves hold at least LEAST_CHILD rows, or everything. */
static size_t nodes_for(size_t count)
{
    return 2 * fb_max_size(count / LEAST_CHILD, 1) - 1;
}

/* Sets the feature that varies most in a sample, and its mean as the cut. */
static void choose_feature(const builder *build, fb_kd_node *node, int thread)
{
    const size_t features = build->rows.features;
    const size_t sample = node->count < BALANCED_BELOW ? SAMPLE : WIDE_SAMPLE;
    float *restrict sums = build->sums + 2 * build->stride * (size_t)thread;
    float *restrict squares = sums + build->stride;
    const float *origin = fb_row(build->rows, build->order[node->first]);
    memset(sums, 0, features * sizeof *sums);
    memset(squares, 0, features * sizeof *squares);
    const float weight = 1 / (float)sample;
    for (size_t i = 1; i < sample; i++) {
        const float *row =
            fb_row(build->rows, build->order[node->first + i * node->count / sample]);
        for (size_t f = 0; f < features; f++) {
            const float offset = row[f] - origin[f];
            sums[f] += weight * offset;
            squares[f] += weight * offset * offset;
        }
    }
    float widest = 0;
    for (uint32_t f = 0; f < features; f++) {
        if (squares[f] - sums[f] * sums[f] > widest) {
            widest = squares[f] - sums[f] * sums[f];
            node->feature = f;
        }
    }
    node->cut = origin[node->feature] + sums[node->feature];
}

/* Moves the keys below `cut` (or with `inclusive`, also at it) to the front, with no branch that
 * depends on the data. Returns their number. */
static size_t partition(keyed_row *keys, size_t count, float cut, bool inclusive)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const keyed_row key = keys[i];
        keys[i] = keys[below];
        keys[below] = key;
        below += (key.value < cut) | (inclusive & (key.value == cut));
    }
    return below;
}

/* Quickselect: puts the `rank` least keys first, and returns the value of the next. */
static float select_rank(keyed_row *keys, size_t count, size_t rank)
{
    for (uint64_t luck = count;;) {
        luck = luck * 6364136223846793005U + 1442695040888963407U;
        const float pivot = keys[(luck >> 32) * count >> 32].value;
        size_t passed = partition(keys, count, pivot, false);
        if (rank < passed) {
            count = passed;
            continue;
        }
        if (passed == 0)
            passed = partition(keys, count, pivot, true);
        if (rank < passed)
            return pivot;
        keys += passed;
        count -= passed;
        rank -= passed;
    }
}

/* Returns the number of rows that go left. */
static size_t cut_node(const builder *build, fb_kd_node *node, int depth, int thread)
{
    uint32_t *order = build->order + node->first;
    keyed_row *keys = build->keys + node->first;
    const size_t count = node->count;
    choose_feature(build, node, thread);
    for (size_t i = 0; i < count; i++)
        keys[i] = (keyed_row){fb_row(build->rows, order[i])[node->feature], order[i]};
    size_t left = 0;
    if (count >= BALANCED_BELOW && depth < MOST_MEAN_CUTS)
        left = partition(keys, count, node->cut, false);
    if (left < LEAST_CHILD || count - left < LEAST_CHILD) {
        const size_t panels = fb_max_size(fb_divide_up(count, FB_PANEL), 1);
        left = count * (panels / 2) / panels;
        node->cut = select_rank(keys, count, left);
    }
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].row;
    return left;
}

static void grow(builder *build, branch from, int thread)
{
    fb_kd_node *node = &build->nodes[from.at];
    *node = (fb_kd_node){.first = (uint32_t)from.first, .count = (uint32_t)from.count};
    if (from.count <= FB_PANEL)
        return;
    const size_t left = cut_node(build, node, from.depth, thread);
    node->right = (uint32_t)(from.at + 1 + nodes_for(left));
    const branch children[] = {{from.at + 1, from.first, left, from.depth + 1},
                               {node->right, from.first + left, from.count - left, from.depth + 1}};
    for (size_t i = 0; i < 2; i++) {
        if (children[i].count >= TASK_ROWS)
            build->next[__atomic_fetch_add(&build->next_count, 1, __ATOMIC_RELAXED)] = children[i];
        else
            grow(build, children[i], thread);
    }
}

static void grow_waiting(void *state, size_t first, size_t end, int thread)
{
    (void)end;
    builder *build = state;
    grow(build, build->waiting[first], thread);
}

/* Nodes only move towards the front, in order, so this works in place. */
static void close_gaps(fb_kdtree *tree, size_t from)
{
    const fb_kd_node old = tree->nodes[from];
    const size_t at = tree->node_count++;
    tree->nodes[at] = old;
    if (!old.right) {
        tree->nodes[at].leaf = (uint32_t)tree->leaf_count;
        tree->leaves[tree->leaf_count++] = (uint32_t)at;
        return;
    }
    close_gaps(tree, from + 1);
    tree->nodes[at].right = (uint32_t)tree->node_count;
    close_gaps(tree, old.right);
}

bool fb_kdtree_build(fb_kdtree *tree, fb_matrix rows, uint32_t *order, size_t count,
                     fb_threads threads, fb_arena *arena)
{
    *tree = (fb_kdtree){.nodes = fb_arena_alloc(arena, nodes_for(count), sizeof *tree->nodes),
                        .leaves = fb_arena_alloc(arena, nodes_for(count), sizeof *tree->leaves)};
    const size_t stride = fb_divide_up(rows.features, 1024) * 1024;
    fb_arena scratch = {0};
    builder build = {rows,
                     order,
                     fb_arena_alloc(&scratch, count, sizeof(keyed_row)),
                     tree->nodes,
                     fb_arena_alloc(&scratch, 2 * stride, (size_t)threads.count * sizeof(float)),
                     stride,
                     fb_arena_alloc(&scratch, count / TASK_ROWS + 1, sizeof(branch)),
                     fb_arena_alloc(&scratch, count / TASK_ROWS + 1, sizeof(branch)),
                     0};
    const bool allocated = !arena->failed && !scratch.failed;
    if (allocated) {
        build.waiting[0] = (branch){.count = count};
        for (size_t waiting = 1; waiting > 0; waiting = build.next_count) {
            build.next_count = 0;
            fb_parallel_for(threads, waiting, 1, grow_waiting, &build);
            memcpy(build.waiting, build.next, build.next_count * sizeof(branch));
        }
        close_gaps(tree, 0);
    }
    fb_arena_free(&scratch);
    return allocated;
}

uint32_t fb_kdtree_find(const fb_kdtree *tree, const float *point)
{
    const fb_kd_node *node = tree->nodes;
    while (node->right)
        node = point[node->feature] < node->cut ? node + 1 : &tree->nodes[node->right];
    return node->leaf;
}
