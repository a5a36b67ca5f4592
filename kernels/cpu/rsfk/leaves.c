/* Trees take turns and their leaves run in parallel, so no list has two writers. */
#include "cpu/rsfk/leaves.h"

#include "core/memory.h"
#include "cpu/rsfk/tree.h"

#include <stdlib.h>

enum { TILE_OWNERS = 64 };

typedef struct {
    const uint32_t *numbers;
    size_t count;
} row_set;

/* Puts the entry in its place in a sorted list, unless its row is there or it would come last. */
static void insert(fb_neighbor *list, size_t length, fb_neighbor entry)
{
    const uint64_t key = fb_neighbor_key(entry);
    if (key >= fb_neighbor_key(list[length - 1]))
        return;
    unsigned listed = 0;
    for (size_t i = 0; i < length; i++)
        listed |= list[i].row == entry.row;
    if (listed)
        return;
    size_t at = 0;
    for (size_t span = length; span > 1; span -= span / 2)
        at += fb_neighbor_key(list[at + span / 2 - 1]) < key ? span / 2 : 0;
    memmove(list + at + 1, list + at, (length - 1 - at) * sizeof *list);
    list[at] = entry;
}

void fb_rsfk_offer(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                   const float *distances, size_t count)
{
    fb_neighbor *list = fb_rsfk_list(search, owner);
    const uint32_t self = search->is_graph ? owner : FB_NO_ROW;
    const float worst = list[search->length - 1].distance;
    for (size_t i = 0; i < count; i++) {
        if (distances[i] <= worst && rows[i] != self)
            insert(list, search->length, (fb_neighbor){rows[i], distances[i]});
    }
}

/* Compares the owners with the rows in `panel`; if `mutual`, those get the owners in return. */
static void compare_with_panel(const fb_rsfk_search *search, row_set owners, row_set rows,
                               const float *panel, bool mutual)
{
    float tile[TILE_OWNERS][FB_RSFK_PANEL], column[TILE_OWNERS];
    for (size_t start = 0; start < owners.count; start += TILE_OWNERS) {
        const uint32_t *some = owners.numbers + start;
        const size_t count = fb_min_size(TILE_OWNERS, owners.count - start);
        search->forest->kernels->to_panel(search->owners, some, count, panel, tile[0]);
        for (size_t i = 0; i < count; i++)
            fb_rsfk_offer(search, some[i], rows.numbers, tile[i], rows.count);
        for (size_t j = 0; mutual && j < rows.count; j++) {
            for (size_t i = 0; i < count; i++)
                column[i] = tile[i][j];
            fb_rsfk_offer(search, rows.numbers[j], some, column, count);
        }
    }
}

/* When the two sets are one, each pair of panels is compared only once. */
static void compare_sets(const fb_rsfk_search *search, row_set owners, row_set rows, float *panel)
{
    const bool same = owners.numbers == rows.numbers && owners.count == rows.count;
    for (size_t start = 0; owners.count > 0 && start < rows.count; start += FB_RSFK_PANEL) {
        const row_set some = {rows.numbers + start, fb_min_size(FB_RSFK_PANEL, rows.count - start)};
        search->forest->kernels->pack(search->forest->rows, some.numbers, some.count, panel);
        compare_with_panel(search, same ? some : owners, some, panel, false);
        if (same)
            compare_with_panel(search, (row_set){rows.numbers, start}, some, panel, true);
    }
}

static row_set in_leaf(const fb_rsfk_lineup *lineup, size_t leaf)
{
    return (row_set){lineup->owners + lineup->begins[leaf],
                     lineup->begins[leaf + 1] - lineup->begins[leaf]};
}

/* A list that its leaves could not fill is offered the rows around its leaf in the first tree,
 * which are those of the nearest subtrees. */
static void fill_short_lists(const fb_rsfk_search *search, row_set owners, size_t leaf,
                             float *panel)
{
    const fb_rsfk_lineup *first = &search->forest->trees[0].rows;
    const size_t rows = search->forest->rows.rows, size = fb_min_size(2 * search->length, rows);
    const size_t middle = ((size_t)first->begins[leaf] + first->begins[leaf + 1]) / 2;
    const size_t begin = fb_min_size(middle - fb_min_size(middle, size / 2), rows - size);
    uint32_t short_owners[TILE_OWNERS];
    size_t count = 0;
    for (size_t i = 0; i < owners.count; i++) {
        if (fb_rsfk_list(search, owners.numbers[i])[search->length - 1].row == FB_NO_ROW)
            short_owners[count++] = owners.numbers[i];
        if (count == TILE_OWNERS || i + 1 == owners.count) {
            compare_sets(search, (row_set){short_owners, count},
                         (row_set){first->owners + begin, size}, panel);
            count = 0;
        }
    }
}

typedef struct {
    const fb_rsfk_search *search;
    size_t tree;
    const fb_rsfk_lineup *owners;
    float *panels; /* one for each thread */
} tree_visit;

static void visit_leaves(void *state, size_t first, size_t end, int thread)
{
    const tree_visit *visit = state;
    const fb_rsfk_forest *forest = visit->search->forest;
    float *panel = visit->panels + (size_t)thread * FB_RSFK_PANEL * forest->rows.features;
    for (size_t leaf = first; leaf < end; leaf++) {
        const row_set owners = in_leaf(visit->owners, leaf);
        compare_sets(visit->search, owners, in_leaf(&forest->trees[visit->tree].rows, leaf), panel);
        if (visit->tree == 0)
            fill_short_lists(visit->search, owners, leaf, panel);
    }
}

static void clear_lists(void *lists, size_t first, size_t end, int thread)
{
    (void)thread;
    for (size_t i = first; i < end; i++)
        ((fb_neighbor *)lists)[i] = fb_no_neighbor();
}

static bool visit_tree(fb_rsfk_search *search, size_t number, float *panels)
{
    const fb_rsfk_forest *forest = search->forest;
    const fb_rsfk_tree *tree = &forest->trees[number];
    fb_rsfk_lineup queries = {0};
    const fb_rsfk_lineup *lineup = search->is_graph ? &tree->rows : &queries;
    const bool ready =
        search->is_graph || fb_rsfk_send_down(forest, tree, search->owners, &queries);
    if (ready) {
        const size_t grain = fb_divide_up(tree->leaf_count * TILE_OWNERS, search->owners.rows + 1);
        fb_parallel_for(forest->threads, tree->leaf_count, grain, visit_leaves,
                        &(tree_visit){search, number, lineup, panels});
        if (number == 0)
            memcpy(search->order, lineup->owners, search->owners.rows * sizeof *search->order);
    }
    free(queries.owners);
    free(queries.begins);
    return ready;
}

bool fb_rsfk_compare_leaves(fb_rsfk_search *search)
{
    const fb_rsfk_forest *forest = search->forest;
    const size_t count = search->owners.rows;
    search->length = fb_max_size(forest->options.k, forest->options.explore ? FB_RSFK_LINKS : 1);
    search->lists = fb_alloc(count, search->length * sizeof *search->lists);
    search->order = fb_alloc(count, sizeof *search->order);
    float *panels = fb_alloc(forest->rows.features,
                             (size_t)forest->threads.count * FB_RSFK_PANEL * sizeof *panels);
    bool done = search->lists && search->order && panels;
    if (done)
        fb_parallel_for(forest->threads, count * search->length, fb_grain(1), clear_lists,
                        search->lists);
    /* The first tree goes last, because it also fills what the others left short. */
    for (size_t left = forest->options.trees; done && left > 0; left--)
        done = visit_tree(search, left - 1, panels);
    free(panels);
    return done;
}
