/* The top of the tree is grown from a sample. One pass then sends every row to a leaf of that, its
 * bucket, and each bucket grows the rest of its subtree within one thread's cache. */
#include "cpu/index/kdtree.h"

#include "core/buckets.h"
#include "core/random.h"

enum {
    SAMPLE = 16,      /* rows from which a small node chooses its feature */
    WIDE_SAMPLE = 64, /* and a large one */
    /* Larger nodes are cut at the mean, which keeps clusters and categories whole. Smaller ones
     * are cut by count, which fills the panels. */
    BALANCED_BELOW = 8 * FB_PANEL,
    LEAST_CHILD = FB_PANEL / 2,
    MOST_MEAN_CUTS = 96,
    LEAST_STRIDE = 32, /* rows for each one in the top's sample */
    MOST_SAMPLED = 1 << 16,
    COPIED_VALUES = 1 << 17, /* a bucket of no more than this is copied together first */
};

typedef struct {
    float value;
    uint32_t row;
} keyed_row;

typedef struct {
    fb_matrix rows;
    keyed_row *keys;
    fb_kd_node *nodes;
    size_t node_count;
    float *sums; /* two for each feature */
    bool top;    /* a node that no mean cuts is a leaf */
} grower;

/* Sets the feature that varies most in a sample, and its mean as the cut. */
static void choose_feature(const grower *build, fb_kd_node *node, size_t sample)
{
    const size_t features = build->rows.features;
    float *restrict sums = build->sums;
    float *restrict squares = sums + features;
    const float *origin = fb_row(build->rows, build->keys[node->first].row);
    memset(sums, 0, features * sizeof *sums);
    memset(squares, 0, features * sizeof *squares);
    const float weight = 1 / (float)sample;
    for (size_t i = 1; i < sample; i++) {
        const float *row =
            fb_row(build->rows, build->keys[node->first + i * node->count / sample].row);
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

/* Returns the number of rows that go left, or 0 for a leaf. */
static size_t cut_node(const grower *build, fb_kd_node *node, int depth)
{
    keyed_row *keys = build->keys + node->first;
    const size_t count = node->count;
    const bool large = build->top || count >= BALANCED_BELOW;
    choose_feature(build, node, large ? WIDE_SAMPLE : SAMPLE);
    const float *column = build->rows.values + node->feature;
    for (size_t i = 0; i < count; i++)
        keys[i].value = column[keys[i].row * build->rows.features];
    size_t left = large && depth < MOST_MEAN_CUTS ? partition(keys, count, node->cut, false) : 0;
    if (build->top)
        return left < count ? left : 0;
    if (left < LEAST_CHILD || count - left < LEAST_CHILD) {
        const size_t panels = fb_max_size(fb_divide_up(count, FB_PANEL), 1);
        left = count * (panels / 2) / panels;
        node->cut = select_rank(keys, count, left);
    }
    return left;
}

static void grow(grower *build, size_t first, size_t count, int depth)
{
    fb_kd_node *node = &build->nodes[build->node_count++];
    *node = (fb_kd_node){.first = (uint32_t)first, .count = (uint32_t)count};
    const size_t left = count > FB_PANEL ? cut_node(build, node, depth) : 0;
    if (!left)
        return;
    grow(build, first, left, depth + 1);
    node->right = (uint32_t)build->node_count;
    grow(build, first + left, count - left, depth + 1);
}

typedef struct {
    fb_matrix rows;
    uint32_t *order;
    fb_kdtree top;
    uint32_t *buckets, *places, *starts; /* as fb_sort_into_buckets has them */
    keyed_row *keys;
    fb_kd_node *subtrees;
    float *room; /* `stride` for each thread */
    size_t stride;
} planting;

/* Its leaves hold at least LEAST_CHILD rows, or everything. */
static fb_kd_node *subtree_of(const planting *work, size_t bucket)
{
    return work->subtrees + 2 * (work->starts[bucket] / LEAST_CHILD + bucket);
}

/* Several rows go down at once, since each step waits for the last. */
static void find_buckets(void *state, size_t first, size_t end, int thread)
{
    enum { TOGETHER = 8 };
    (void)thread;
    const planting *work = state;
    const fb_kd_node *nodes = work->top.nodes;
    for (; first < end; first += TOGETHER) {
        const float *rows[TOGETHER];
        uint32_t at[TOGETHER] = {0};
        for (size_t i = 0; i < TOGETHER; i++)
            rows[i] = fb_row(work->rows, work->order[first + i < end ? first + i : first]);
        for (uint32_t moving = 1; moving;) {
            moving = 0;
            for (size_t i = 0; i < TOGETHER; i++) {
                const fb_kd_node *node = &nodes[at[i]];
                const uint32_t left = -(uint32_t)(rows[i][node->feature] < node->cut);
                const uint32_t next = ((at[i] + 1) & left) | (node->right & ~left);
                at[i] ^= (at[i] ^ next) & -(uint32_t)(node->right != 0);
                moving |= node->right;
            }
        }
        for (size_t i = 0; i < TOGETHER && first + i < end; i++)
            work->buckets[first + i] = nodes[at[i]].leaf;
    }
}

static void name_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const planting *work = state;
    for (size_t i = first; i < end; i++)
        work->places[i] = work->order[work->places[i]];
}

static void grow_bucket(void *state, size_t bucket, size_t end, int thread)
{
    (void)end;
    const planting *work = state;
    const size_t first = work->starts[bucket], count = work->starts[bucket + 1] - first;
    const size_t features = work->rows.features;
    const uint32_t *rows = work->places + first;
    float *sums = work->room + work->stride * (size_t)thread, *copy = sums + 2 * features;
    grower build = {work->rows, work->keys + first, subtree_of(work, bucket), .sums = sums};
    const bool copied = features <= SAMPLE && count * features <= COPIED_VALUES;
    for (uint32_t i = 0; i < count; i++) {
        build.keys[i].row = copied ? i : rows[i];
        for (size_t f = 0; copied && f < features; f++)
            copy[i * features + f] = fb_row(work->rows, rows[i])[f];
    }
    if (copied)
        build.rows.values = copy;
    grow(&build, 0, count, 0);
    for (size_t i = 0; i < count; i++)
        work->order[first + i] = copied ? rows[build.keys[i].row] : build.keys[i].row;
}

static fb_kd_node *append(fb_kdtree *tree, fb_kd_node node)
{
    node.leaf = (uint32_t)tree->leaf_count;
    if (!node.right)
        tree->leaves[tree->leaf_count++] = (uint32_t)tree->node_count;
    tree->nodes[tree->node_count] = node;
    return &tree->nodes[tree->node_count++];
}

/* Appends a subtree of the top or, with NULL for `work`, of the bucket that starts at `first`. */
static void splice(fb_kdtree *tree, const planting *work, const fb_kd_node *from, size_t at,
                   uint32_t first)
{
    if (work && !from[at].right) {
        splice(tree, NULL, subtree_of(work, from[at].leaf), 0, work->starts[from[at].leaf]);
        return;
    }
    fb_kd_node *node = append(tree, from[at]);
    node->first += first;
    if (!node->right)
        return;
    splice(tree, work, from, at + 1, first);
    node->right = (uint32_t)tree->node_count;
    splice(tree, work, from, from[at].right, first);
    node->first = node[1].first;
    node->count = node[1].count + tree->nodes[node->right].count;
}

static void grow_top(planting *work, size_t sampled, size_t stride)
{
    for (size_t i = 0; i < sampled; i++)
        work->keys[i].row = work->order[i * stride + fb_mix(i) % stride];
    grower top = {work->rows, work->keys, work->top.nodes, .sums = work->room, .top = true};
    grow(&top, 0, sampled, 0);
    for (size_t at = 0; at < top.node_count; at++) {
        top.nodes[at].leaf = (uint32_t)work->top.leaf_count;
        work->top.leaf_count += !top.nodes[at].right;
    }
}

bool fb_kdtree_build(fb_kdtree *tree, fb_matrix rows, uint32_t *order, size_t count,
                     fb_threads threads, fb_arena *arena)
{
    const size_t stride = fb_max_size(LEAST_STRIDE, count / MOST_SAMPLED), sampled = count / stride;
    const size_t room = fb_divide_up(2 * rows.features + COPIED_VALUES, 1024) * 1024;
    const size_t most_leaves = count / LEAST_CHILD + sampled + 1;
    *tree = (fb_kdtree){.nodes = fb_arena_alloc(arena, 2 * most_leaves, sizeof *tree->nodes),
                        .leaves = fb_arena_alloc(arena, most_leaves, sizeof *tree->leaves)};
    fb_arena scratch = {0};
    planting work = {
        .rows = rows,
        .order = order,
        .top.nodes = fb_arena_alloc(&scratch, 2 * sampled + 1, sizeof(fb_kd_node)),
        .buckets = fb_arena_alloc(&scratch, count, sizeof(uint32_t)),
        .places = fb_arena_alloc(&scratch, count, sizeof(uint32_t)),
        .starts = fb_arena_alloc(&scratch, sampled + 2, sizeof(uint32_t)),
        .keys = fb_arena_alloc(&scratch, count, sizeof(keyed_row)),
        .subtrees = fb_arena_alloc(&scratch, 2 * most_leaves, sizeof(fb_kd_node)),
        .room = fb_arena_alloc(&scratch, room, (size_t)threads.count * sizeof(float)),
        .stride = room,
    };
    const bool allocated = !arena->failed && !scratch.failed;
    if (allocated) {
        grow_top(&work, sampled, stride);
        const size_t buckets = work.top.leaf_count;
        fb_parallel_for(threads, count, 2048, find_buckets, &work);
        fb_sort_into_buckets(work.buckets, count, buckets, work.places, work.starts, threads);
        fb_parallel_for(threads, count, fb_grain(4), name_rows, &work);
        fb_parallel_for(threads, buckets, 1, grow_bucket, &work);
        splice(tree, &work, work.top.nodes, 0, 0);
    }
    fb_arena_free(&scratch);
    return allocated;
}

/* Nodes only move towards the front, in order, so this works in place. */
static void pack(fb_kdtree *tree, size_t at, size_t rows)
{
    fb_kd_node old = tree->nodes[at];
    const size_t first = fb_divide_up(old.first, FB_PANEL) * FB_PANEL;
    const size_t end = fb_divide_up((size_t)old.first + old.count, FB_PANEL) * FB_PANEL;
    const size_t border =
        old.right ? fb_divide_up(tree->nodes[old.right].first, FB_PANEL) * FB_PANEL : 0;
    if (old.right && (border == first || border == end)) {
        pack(tree, border == first ? old.right : at + 1, rows);
        return;
    }
    old.first = (uint32_t)first;
    old.count = (uint32_t)(fb_min_size(end, rows) - first);
    fb_kd_node *node = append(tree, old);
    if (!old.right)
        return;
    pack(tree, at + 1, rows);
    node->right = (uint32_t)tree->node_count;
    pack(tree, old.right, rows);
}

void fb_kdtree_pack(fb_kdtree *tree)
{
    tree->node_count = tree->leaf_count = 0;
    pack(tree, 0, tree->nodes[0].count);
}

uint32_t fb_kdtree_find(const fb_kdtree *tree, const float *point)
{
    const fb_kd_node *node = tree->nodes;
    while (node->right)
        node = point[node->feature] < node->cut ? node + 1 : &tree->nodes[node->right];
    return node->leaf;
}
