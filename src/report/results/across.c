#include "report/results/across.h"

size_t fb_slices(const fb_results *results, fb_grid_slice **slices)
{
    fb_arena *arena = results->arena;
    const size_t datasets = results->datasets.count;
    const fb_group **places = fb_arena_alloc(arena, results->group_count, sizeof(const fb_group *));
    size_t listed = 0;
    for (size_t i = 0; places && i < datasets; i++) {
        for (size_t place = 0; place < results->grids[i].place_count; place++)
            places[listed++] = results->grids[i].places[place];
    }
    size_t distinct = places ? fb_distinct_places(places, listed) : 0, count = 0;
    if (listed == datasets && distinct > 1) {
        places[0] = NULL;
        distinct = 1;
    }
    *slices = fb_arena_alloc(arena, distinct, sizeof **slices);
    for (size_t place = 0; *slices && place < distinct; place++) {
        fb_grid_slice slice = {places[place],
                               fb_arena_alloc(arena, datasets, sizeof(fb_group_grid *)), 0};
        for (size_t i = 0; slice.grids && i < datasets; i++) {
            const fb_group_grid *grid = &results->grids[i];
            if (!slice.place || fb_grid_place(grid, slice.place) < grid->place_count)
                slice.grids[slice.count++] = grid;
        }
        if (slice.count > 1)
            (*slices)[count++] = slice;
    }
    return count;
}

const fb_group *fb_slice_group(const fb_grid_slice *slice, size_t dataset, size_t variant)
{
    const fb_group_grid *grid = slice->grids[dataset];
    return fb_grid_group(grid, slice->place ? fb_grid_place(grid, slice->place) : 0, variant);
}

/* The data sets, or the variants. */
typedef struct {
    size_t *items, count;
    size_t all; /* how many there are to choose from */
    bool variants;
} side;

/* On how many of the other side's items this one has a value. */
static size_t count_values(const fb_grid_slice *slice, const fb_shown_measure *shown, size_t item,
                           const side *other)
{
    size_t count = 0;
    for (size_t i = 0; i < other->count; i++) {
        const fb_group *group = other->variants ? fb_slice_group(slice, item, other->items[i])
                                                : fb_slice_group(slice, other->items[i], item);
        count += group && fb_shown_measure_estimate(shown, group)->count;
    }
    return count;
}

/* Keeps the items with at least `least` values, and returns the names of those that have some but
 * fewer. */
static fb_strings choose(const fb_results *results, const fb_grid_slice *slice,
                         const fb_shown_measure *shown, side *own, const side *other, size_t least)
{
    fb_strings dropped = {0};
    own->count = 0;
    for (size_t item = 0; item < own->all; item++) {
        const size_t values = count_values(slice, shown, item, other);
        if (values >= least)
            own->items[own->count++] = item;
        else if (values)
            fb_strings_add(results->arena, &dropped,
                           own->variants ? results->variants.items[item]
                                         : slice->grids[item]->dataset);
    }
    return dropped;
}

static void fill_values(const fb_grid_slice *slice, const fb_shown_measure *shown,
                        const fb_results *results, fb_ranking *ranking)
{
    const double sign = results->view->measures[shown->index].tested ? 1 : -1;
    double *value = ranking->values;
    for (size_t d = 0; d < ranking->dataset_count; d++) {
        for (size_t v = 0; v < ranking->variant_count; v++) {
            const fb_group *group =
                fb_slice_group(slice, ranking->datasets[d], ranking->variants[v]);
            *value++ = sign * fb_shown_measure_estimate(shown, group)->mean;
            ranking->caveats |= fb_shown_measure_caveats(results, shown, group);
        }
    }
}

fb_ranking fb_rank_slice(const fb_results *results, const fb_grid_slice *slice,
                         const fb_shown_measure *shown)
{
    fb_arena *arena = results->arena;
    const fb_ranking none = {.left_out = ""};
    const size_t variant_count = results->variants.count;
    side datasets = {fb_arena_alloc(arena, slice->count, sizeof(size_t)), 0, slice->count, false};
    side variants = {fb_arena_alloc(arena, variant_count, sizeof(size_t)), 0, variant_count, true};
    if (!datasets.items || !variants.items)
        return none;
    choose(results, slice, shown, &datasets, &variants, 0);
    choose(results, slice, shown, &variants, &datasets, 1);
    fb_strings dropped = choose(results, slice, shown, &datasets, &variants, variants.count);
    if (datasets.count < 2) {
        choose(results, slice, shown, &datasets, &variants, 1);
        dropped = choose(results, slice, shown, &variants, &datasets, datasets.count);
    }
    fb_ranking ranking = {datasets.items,
                          variants.items,
                          datasets.count,
                          variants.count,
                          fb_arena_alloc(arena, datasets.count * variants.count, sizeof(double)),
                          .left_out = ""};
    if (datasets.count < 2 || variants.count < 2 || !ranking.values)
        return none;
    fill_values(slice, shown, results, &ranking);
    ranking.test = fb_friedman_test(arena, ranking.values, datasets.count, variants.count);
    if (dropped.count)
        ranking.left_out = fb_words(arena, "Left out%s%s, for lack of some values: %s.",
                                    slice->place ? " at " : "",
                                    slice->place ? fb_group_place(results, slice->place) : "",
                                    fb_strings_join(arena, &dropped, ", "));
    return ranking.test.mean_ranks ? ranking : none;
}
