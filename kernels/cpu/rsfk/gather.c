#include "cpu/rsfk/gather.h"

#include "core/memory.h"
#include "cpu/rsfk/lists.h"
#include "cpu/rsfk/visit.h"

/* Up to a panel of owners that are close together are gathered at once, since they share many of
 * their rows. A panel measures a row against all of them in the time of about this many pairs. */
enum { PANEL_COST = 5 };

/* One thread's. */
typedef struct {
    uint16_t *takers; /* per indexed row, a bit for each owner that gathered it; zero at rest */
    uint32_t *all_rows, *own_rows;
    float *panel, *tile;
    fb_neighbor *entries, *spare;
} workspace;

typedef struct {
    const fb_rsfk_search *search;
    uint32_t *leaves; /* per owner, its leaf in each tree */
    workspace *spaces;
} gathering;

typedef struct {
    size_t rows, pairs; /* that are distinct */
} tally;

static tally take(const workspace *space, tally sum, unsigned bit, uint32_t self,
                  fb_rsfk_rows offered)
{
    uint16_t *restrict takers = space->takers;
    uint32_t *restrict rows = space->all_rows;
    for (size_t i = 0; i < offered.count; i++) {
        const uint32_t row = rows[sum.rows] = offered.numbers[i];
        if (row == self)
            continue;
        sum.rows += !takers[row];
        sum.pairs += !(takers[row] & bit);
        takers[row] |= (uint16_t)bit;
    }
    return sum;
}

static tally gather(const gathering *work, const workspace *space, fb_rsfk_rows owners)
{
    const fb_rsfk_search *search = work->search;
    const fb_rsfk_forest *forest = search->forest;
    tally sum = {0};
    for (size_t i = 0; i < owners.count; i++) {
        const uint32_t owner = owners.numbers[i], self = search->is_graph ? owner : FB_NO_ROW;
        const uint32_t *leaves = work->leaves + owner * forest->options.trees;
        const size_t before = sum.pairs;
        for (size_t t = 0; t < forest->options.trees; t++)
            sum =
                take(space, sum, 1U << i, self, fb_rsfk_in_leaf(&forest->trees[t].rows, leaves[t]));
        if (sum.pairs - before < search->length)
            sum = take(space, sum, 1U << i, self, fb_rsfk_around_leaf(search, leaves[0]));
    }
    return sum;
}

/* These two set the entries of the group's owner number `i`, and return their count. */

static size_t read_tile(const workspace *space, size_t rows, size_t i)
{
    size_t count = 0;
    for (size_t at = 0; at < rows; at++) {
        const uint32_t row = space->all_rows[at];
        space->entries[count] = (fb_neighbor){row, space->tile[at * FB_RSFK_PANEL + i]};
        count += space->takers[row] >> i & 1;
    }
    return count;
}

static size_t measure_alone(const fb_rsfk_search *search, const workspace *space, size_t rows,
                            size_t i, uint32_t owner)
{
    size_t count = 0;
    for (size_t at = 0; at < rows; at++) {
        const uint32_t row = space->own_rows[count] = space->all_rows[at];
        count += space->takers[row] >> i & 1;
    }
    fb_rsfk_measure(search, owner, space->own_rows, count, space->entries);
    return count;
}

static void fill_group(const gathering *work, const workspace *space, fb_rsfk_rows owners)
{
    const fb_rsfk_search *search = work->search;
    const fb_rsfk_forest *forest = search->forest;
    const tally sum = gather(work, space, owners);
    const bool together = sum.rows * PANEL_COST <= sum.pairs;
    if (together) {
        forest->kernels->pack(search->owners, owners.numbers, owners.count, space->panel);
        forest->kernels->to_panel(forest->rows, space->all_rows, sum.rows, space->panel,
                                  space->tile);
    }
    for (size_t i = 0; i < owners.count; i++) {
        const size_t count = together
                                 ? read_tile(space, sum.rows, i)
                                 : measure_alone(search, space, sum.rows, i, owners.numbers[i]);
        fb_rsfk_sort(space->entries, count, search->length, space->spare);
        fb_neighbor *list = fb_rsfk_list(search, owners.numbers[i]);
        memcpy(list, space->entries, fb_min_size(count, search->length) * sizeof *list);
        for (size_t at = count; at < search->length; at++)
            list[at] = fb_no_neighbor();
    }
    for (size_t at = 0; at < sum.rows; at++)
        space->takers[space->all_rows[at]] = 0;
}

static void fill_lists(void *state, size_t first, size_t end, int thread)
{
    const gathering *work = state;
    for (; first < end; first += FB_RSFK_PANEL)
        fill_group(
            work, &work->spaces[thread],
            (fb_rsfk_rows){work->search->order + first, fb_min_size(FB_RSFK_PANEL, end - first)});
}

static void note_leaves(void *state, size_t tree, const fb_rsfk_lineup *owners)
{
    const gathering *work = state;
    const fb_rsfk_forest *forest = work->search->forest;
    for (uint32_t leaf = 0; leaf < forest->trees[tree].leaf_count; leaf++) {
        for (size_t i = owners->begins[leaf]; i < owners->begins[leaf + 1]; i++)
            work->leaves[owners->owners[i] * forest->options.trees + tree] = leaf;
    }
}

/* The loops above write one place past what they keep. */
static workspace make_workspace(const fb_rsfk_search *search, fb_arena *arena)
{
    const fb_matrix rows = search->forest->rows;
    const fb_index_options *options = &search->forest->options;
    const size_t own =
        1 + fb_min_size(rows.rows, options->trees * options->leaf_size + 2 * search->length);
    const size_t all = fb_min_size(1 + rows.rows, own * FB_RSFK_PANEL);
    const size_t tiled = fb_min_size(all, own * FB_RSFK_PANEL / PANEL_COST);
    return (workspace){.takers = fb_arena_zero(arena, rows.rows, sizeof(uint16_t)),
                       .all_rows = fb_arena_alloc(arena, all, sizeof(uint32_t)),
                       .own_rows = fb_arena_alloc(arena, own, sizeof(uint32_t)),
                       .panel = fb_arena_alloc(arena, rows.features, FB_RSFK_PANEL * sizeof(float)),
                       .tile = fb_arena_alloc(arena, tiled, FB_RSFK_PANEL * sizeof(float)),
                       .entries = fb_arena_alloc(arena, own, sizeof(fb_neighbor)),
                       .spare = fb_arena_alloc(arena, own, sizeof(fb_neighbor))};
}

bool fb_rsfk_gather_leaves(const fb_rsfk_search *search)
{
    const size_t trees = search->forest->options.trees,
                 threads = (size_t)search->forest->threads.count;
    fb_arena arena = {0};
    gathering work = {search, fb_arena_alloc(&arena, search->owners.rows, trees * sizeof(uint32_t)),
                      fb_arena_alloc(&arena, threads, sizeof(workspace))};
    for (size_t i = 0; i < threads && !arena.failed; i++)
        work.spaces[i] = make_workspace(search, &arena);
    const bool done = !arena.failed && fb_rsfk_visit_trees(search, note_leaves, &work) &&
                      fb_rsfk_visit_owners(search, "comparing leaves", fill_lists, &work);
    fb_arena_free(&arena);
    return done;
}
