#include "report/results/gather.h"

#include "data/dictionary.h"
#include "report/results/planned.h"
#include "studies/study.h"

#include <stdlib.h>
#include <string.h>

static const char *without_axes(const fb_results *results, const char *params)
{
    const fb_strings words = fb_strings_split(results->arena, params, " ");
    fb_strings kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *name =
            fb_words(results->arena, "%.*s", (int)strcspn(words.items[i], "="), words.items[i]);
        if (fb_find_axis(results, name) == results->axis_count)
            fb_strings_add(results->arena, &kept, words.items[i]);
    }
    return fb_strings_join(results->arena, &kept, " ");
}

/* `keys` numbers the groups. NULL if memory is short. */
static fb_group *include_group(fb_results *results, size_t row, fb_dictionary *keys)
{
    fb_group group = {.dataset = fb_results_text(results, row, "dataset"),
                      .method = fb_results_text(results, row, "method"),
                      .params = fb_results_text(results, row, "params"),
                      .device = "",
                      .first_row = row};
    fb_text key = {0};
    fb_text_printf(&key, "%s\n%s\n%s", group.dataset, group.method, group.params);
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        group.axes[axis] = fb_results_setting(results, row, results->view->axes[axis].column);
        results->axis_used[axis] |= *group.axes[axis] != '\0';
        fb_text_printf(&key, "\n%s", group.axes[axis]);
    }
    const int32_t number = key.failed ? -1 : fb_dictionary_add(keys, key.data, key.length);
    fb_text_free(&key);
    if (number < 0 || !fb_arena_reserve(results->arena, &results->groups, &results->group_capacity,
                                        (size_t)number + 1, sizeof group))
        return NULL;
    if ((size_t)number == results->group_count) {
        group.settings = without_axes(results, group.params);
        group.metric = fb_results_setting(results, row, "metric");
        group.other_settings = fb_without_metric(results->arena, group.settings);
        group.dataset_order = fb_strings_include(results->arena, &results->datasets, group.dataset);
        group.method_order = fb_strings_include(results->arena, &results->methods, group.method);
        results->groups[results->group_count++] = group;
    }
    return &results->groups[number];
}

static fb_status add_row(fb_results *results, size_t row, fb_dictionary *keys, fb_error *error)
{
    const char *name = fb_results_text(results, row, "status");
    size_t status = 0;
    while (status < FB_STATUS_COUNT && strcmp(name, fb_status_names[status]) != 0)
        status++;
    if (status == FB_STATUS_COUNT)
        return FB_FAIL(error, FB_INVALID,
                       "%s/" FB_RUNS_FILE ":%zu: the status '%s' is none of ok, skipped, timeout, "
                       "failed and wrong; delete the line and run the config again",
                       results->store.folder, row + 2, name);
    fb_group *group = include_group(results, row, keys);
    if (!group)
        return FB_OUT_OF_MEMORY(error);
    results->row_groups[row] = group->first_row; /* until the groups are sorted */
    results->row_rounds[row] = (double)strtoull(fb_results_text(results, row, "round"), NULL, 10);
    group->cells[status]++;
    if (status != 0)
        return FB_OK;
    if (!fb_arena_reserve(results->arena, &group->rows, &group->row_capacity, group->row_count + 1,
                          sizeof row))
        return FB_OUT_OF_MEMORY(error);
    group->rows[group->row_count++] = row;
    group->device = fb_results_text(results, row, "device");
    group->disturbed |= *fb_results_text(results, row, "disturbed") != '\0';
    return FB_OK;
}

static int by_variant(const void *left, const void *right)
{
    const fb_group *a = left, *b = right;
    if (a->method_order != b->method_order)
        return a->method_order < b->method_order ? -1 : 1;
    return strverscmp(a->settings, b->settings);
}

/* The words of `settings` that are, or are not, among `others`. */
static fb_strings sift_words(fb_arena *arena, const char *settings, const fb_strings *others,
                             bool among)
{
    const fb_strings words = fb_strings_split(arena, settings, " ");
    fb_strings kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        if ((fb_strings_find(others, words.items[i]) < others->count) == among)
            fb_strings_add(arena, &kept, words.items[i]);
    }
    return kept;
}

/* Names the variants of one method by the settings that they do not all share. */
static void name_variants(fb_results *results, fb_group *first, const fb_group *end)
{
    fb_arena *arena = results->arena;
    fb_strings shared = fb_strings_split(arena, first->settings, " ");
    for (const fb_group *group = first + 1; group < end; group++) {
        if (by_variant(group, group - 1) != 0)
            shared = sift_words(arena, group->settings, &shared, true);
    }
    const char *name = "";
    for (fb_group *group = first; group < end; group++) {
        if (group == first || by_variant(group, group - 1) != 0) {
            const fb_strings telling = sift_words(arena, group->settings, &shared, false);
            name = fb_words_join(arena, group->method, " ", fb_strings_join(arena, &telling, " "));
            fb_strings_add(arena, &results->variants, name);
        }
        group->variant = name;
        group->variant_order = results->variants.count - 1;
    }
}

static int by_identity(const void *left, const void *right)
{
    const fb_group *a = left, *b = right;
    if (a->dataset_order != b->dataset_order)
        return a->dataset_order < b->dataset_order ? -1 : 1;
    if (a->variant_order != b->variant_order)
        return a->variant_order < b->variant_order ? -1 : 1;
    return fb_compare_places(a, b);
}

static int by_round(const void *left, const void *right, void *rounds)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double x = ((const double *)rounds)[a], y = ((const double *)rounds)[b];
    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

static void sort_groups(fb_results *results)
{
    fb_group *groups = results->groups, *const last = groups + results->group_count;
    qsort(groups, results->group_count, sizeof *groups, by_variant);
    for (fb_group *first = groups, *end = first; first < last; first = end) {
        while (end < last && end->method_order == first->method_order)
            end++;
        name_variants(results, first, end);
    }
    qsort(groups, results->group_count, sizeof *groups, by_identity);

    const size_t rows = results->store.runs.rows;
    size_t *starting_at = fb_arena_zero(results->arena, rows, sizeof *starting_at);
    for (fb_group *group = groups; starting_at && group < last; group++) {
        starting_at[group->first_row] = (size_t)(group - groups);
        if (group->row_count)
            qsort_r(group->rows, group->row_count, sizeof(size_t), by_round, results->row_rounds);
    }
    for (size_t row = 0; starting_at && row < rows; row++)
        results->row_groups[row] = starting_at[results->row_groups[row]];
}

static bool make_grid(const fb_results *results, fb_group *groups, size_t count,
                      fb_group_grid *grid)
{
    fb_arena *arena = results->arena;
    *grid = (fb_group_grid){groups->dataset,
                            groups,
                            count,
                            .places = fb_arena_alloc(arena, count, sizeof(const fb_group *)),
                            .variants = fb_arena_alloc(arena, count, sizeof(size_t)),
                            .stride = results->variants.count};
    if (!grid->places || !grid->variants)
        return false;
    for (size_t i = 0; i < count; i++) {
        grid->places[i] = &groups[i];
        if (i == 0 || groups[i].variant_order != groups[i - 1].variant_order)
            grid->variants[grid->variant_count++] = groups[i].variant_order;
    }
    grid->place_count = fb_distinct_places(grid->places, count);
    grid->cells = fb_arena_zero(arena, grid->place_count, grid->stride * sizeof(const fb_group *));
    const size_t planned_rounds = fb_planned_rounds(results, grid);
    for (fb_group *group = groups; grid->cells && group < groups + count; group++) {
        grid->cells[fb_grid_place(grid, group) * grid->stride + group->variant_order] = group;
        group->planned_rounds = planned_rounds;
    }
    return grid->cells != NULL;
}

static fb_status arrange(fb_results *results, fb_error *error)
{
    sort_groups(results);
    results->grids = fb_arena_zero(results->arena, results->datasets.count, sizeof(fb_group_grid));
    if (results->arena->failed)
        return FB_OUT_OF_MEMORY(error);
    fb_group *groups = results->groups;
    for (size_t first = 0, end = 0; first < results->group_count; first = end) {
        const size_t dataset = groups[first].dataset_order;
        while (end < results->group_count && groups[end].dataset_order == dataset)
            end++;
        if (!make_grid(results, groups + first, end - first, &results->grids[dataset]))
            return FB_OUT_OF_MEMORY(error);
    }
    return FB_OK;
}

static void count_lists(fb_results *results)
{
    const fb_presentation *view = results->view;
    while (results->axis_count < FB_MAX_AXES && view->axes[results->axis_count].column)
        results->axis_count++;
    while (results->measure_count < FB_MAX_MEASURES &&
           view->measures[results->measure_count].column)
        results->measure_count++;
    while (results->speedup_count < FB_MAX_SPEEDUPS &&
           view->speedups[results->speedup_count].column)
        results->speedup_count++;
}

fb_status fb_results_gather(fb_results *results, fb_error *error)
{
    static const char *const needed[] = {"dataset", "method", "round", "status"};
    for (size_t i = 0; i < FB_COUNT(needed); i++) {
        if (fb_table_column(&results->store.runs, needed[i]) == FB_NO_COLUMN)
            return FB_FAIL(error, FB_INVALID, "%s/" FB_RUNS_FILE " has no column '%s'",
                           results->store.folder, needed[i]);
    }
    count_lists(results);
    results->baseline = results->score = "";
    /* The rows cannot give the order of the methods, which take turns at going first. */
    const fb_strings listed =
        fb_strings_split(results->arena, fb_results_fact(results, "experiment.methods"), ",");
    for (size_t i = 0; i < listed.count; i++)
        fb_strings_include(results->arena, &results->methods,
                           listed.items[i] + strspn(listed.items[i], " "));
    const size_t rows = results->store.runs.rows;
    results->row_groups = fb_arena_alloc(results->arena, rows, sizeof(size_t));
    results->row_rounds = fb_arena_alloc(results->arena, rows, sizeof(double));
    fb_status status = results->row_groups && results->row_rounds ? FB_OK : FB_OUT_OF_MEMORY(error);
    fb_dictionary keys = {0};
    for (size_t row = 0; status == FB_OK && row < rows; row++)
        status = add_row(results, row, &keys, error);
    fb_dictionary_free(&keys);
    return status == FB_OK && results->group_count ? arrange(results, error) : status;
}

fb_status fb_results_open(fb_results *results, fb_arena *arena, const char *folder, fb_error *error)
{
    *results = (fb_results){.arena = arena};
    fb_store store;
    FB_TRY(fb_store_open(&store, folder, error));
    results->store = store;
    const fb_study *study;
    const fb_status status = fb_study_find(fb_results_fact(results, "study"), &study, error);
    if (status != FB_OK) {
        fb_error_prefix(error, "%s/" FB_MANIFEST_FILE, folder);
        return status;
    }
    results->study = study->name;
    fb_presentation *view = fb_arena_alloc(arena, 1, sizeof *view);
    if (!view)
        return FB_OUT_OF_MEMORY(error);
    *view = fb_study_presentation(study);
    results->view = view;
    return fb_results_gather(results, error);
}

void fb_results_close(fb_results *results)
{
    fb_store_free(&results->store);
}
