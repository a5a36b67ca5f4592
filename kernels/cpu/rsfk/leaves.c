/* Short lists are filled by tiles of pairs. Trees take turns and their leaves run in parallel, so
 * no list has two writers. */
#include "cpu/rsfk/leaves.h"

#include "core/memory.h"
#include "cpu/rsfk/gather.h"
#include "cpu/rsfk/lists.h"
#include "cpu/rsfk/visit.h"

#include <stdlib.h>

enum { TILE_OWNERS = 64 };

/* Compares the owners with the rows in `panel`; if `mutual`, those get the owners in return. */
static void compare_with_panel(const fb_rsfk_search *search, fb_rsfk_rows owners, fb_rsfk_rows rows,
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
static void compare_sets(const fb_rsfk_search *search, fb_rsfk_rows owners, fb_rsfk_rows rows,
                         float *panel)
{
    const bool same = owners.numbers == rows.numbers && owners.count == rows.count;
    for (size_t start = 0; owners.count > 0 && start < rows.count; start += FB_RSFK_PANEL) {
        const fb_rsfk_rows some = {rows.numbers + start,
                                   fb_min_size(FB_RSFK_PANEL, rows.count - start)};
        search->forest->kernels->pack(search->forest->rows, some.numbers, some.count, panel);
        compare_with_panel(search, same ? some : owners, some, panel, false);
        if (same)
            compare_with_panel(search, (fb_rsfk_rows){rows.numbers, start}, some, panel, true);
    }
}

static void fill_short_lists(const fb_rsfk_search *search, fb_rsfk_rows owners, size_t leaf,
                             float *panel)
{
    uint32_t short_owners[TILE_OWNERS];
    size_t count = 0;
    for (size_t i = 0; i < owners.count; i++) {
        if (fb_rsfk_list(search, owners.numbers[i])[search->length - 1].row == FB_NO_ROW)
            short_owners[count++] = owners.numbers[i];
        if (count == TILE_OWNERS || i + 1 == owners.count) {
            compare_sets(search, (fb_rsfk_rows){short_owners, count},
                         fb_rsfk_around_leaf(search, leaf), panel);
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
        const fb_rsfk_rows owners = fb_rsfk_in_leaf(visit->owners, leaf);
        compare_sets(visit->search, owners, fb_rsfk_in_leaf(&forest->trees[visit->tree].rows, leaf),
                     panel);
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

static void visit_tree(void *state, size_t tree, const fb_rsfk_lineup *owners)
{
    tree_visit *visit = state;
    const fb_rsfk_forest *forest = visit->search->forest;
    const size_t leaves = forest->trees[tree].leaf_count;
    visit->tree = tree;
    visit->owners = owners;
    fb_parallel_for(forest->threads, leaves,
                    fb_divide_up(leaves * TILE_OWNERS, visit->search->owners.rows + 1),
                    visit_leaves, visit);
}

static bool compare_in_tiles(const fb_rsfk_search *search)
{
    const fb_rsfk_forest *forest = search->forest;
    float *panels = fb_alloc(forest->rows.features,
                             (size_t)forest->threads.count * FB_RSFK_PANEL * sizeof *panels);
    fb_parallel_for(forest->threads, search->owners.rows * search->length, fb_grain(1), clear_lists,
                    search->lists);
    const bool done =
        panels && fb_rsfk_visit_trees(search, visit_tree, &(tree_visit){search, .panels = panels});
    free(panels);
    return done;
}

bool fb_rsfk_compare_leaves(fb_rsfk_search *search)
{
    const fb_index_options *options = &search->forest->options;
    search->length = fb_max_size(options->k, options->explore ? FB_RSFK_LINKS : 1);
    search->lists = fb_alloc(search->owners.rows, search->length * sizeof *search->lists);
    search->order = fb_alloc(search->owners.rows, sizeof *search->order);
    if (!search->lists || !search->order)
        return false;
    return search->forest->gathers ? fb_rsfk_gather_leaves(search) : compare_in_tiles(search);
}
