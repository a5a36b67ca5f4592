#include "report/results/results.h"

#include "studies/study.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const fb_status_names[FB_STATUS_COUNT] = {"ok", "skipped", "timeout", "failed",
                                                      "wrong"};

const char *fb_results_text(const fb_results *results, size_t row, const char *column)
{
    return fb_table_text(&results->store.runs, row, column);
}

double fb_results_number(const fb_results *results, size_t row, const char *column)
{
    return fb_table_number(&results->store.runs, row, column);
}

double fb_paired_value(const fb_results *results, const fb_group *partner, size_t row,
                       const char *column)
{
    if (!partner)
        return NAN;
    const double round = results->row_rounds[row];
    size_t first = 0;
    for (size_t end = partner->row_count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (results->row_rounds[partner->rows[middle]] < round)
            first = middle + 1;
        else
            end = middle;
    }
    if (first == partner->row_count || results->row_rounds[partner->rows[first]] != round)
        return NAN;
    return fb_results_number(results, partner->rows[first], column);
}

static bool sets(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && word[length] == '=';
}

const char *fb_results_setting(const fb_results *results, size_t row, const char *name)
{
    if (fb_table_column(&results->store.runs, name) != FB_NO_COLUMN)
        return fb_results_text(results, row, name);
    const fb_strings words =
        fb_strings_split(results->arena, fb_results_text(results, row, "params"), " ");
    for (size_t i = 0; i < words.count; i++) {
        if (sets(words.items[i], name))
            return words.items[i] + strlen(name) + 1;
    }
    const fb_option *param = fb_option_find(fb_param_table, name);
    return param && param->preset ? param->preset : "";
}

const char *fb_results_fact(const fb_results *results, const char *format, ...)
{
    char key[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(key, sizeof key, format, arguments);
    va_end(arguments);
    return fb_manifest_get(&results->store.manifest, key);
}

const char *fb_dataset_title(const fb_results *results, const char *dataset)
{
    const char *title = fb_results_fact(results, "dataset.%s.title", dataset);
    return *title ? title : dataset;
}

const char *fb_results_machine(const fb_results *results)
{
    return fb_words_join(results->arena, fb_results_fact(results, "machine.cpu"), " with ",
                         fb_results_fact(results, "machine.gpu"));
}

bool fb_ran_on_gpu(const fb_results *results, const char *device)
{
    const char *gpu = fb_results_fact(results, "machine.gpu");
    return *gpu && strstr(device, gpu);
}

fb_strings fb_results_warnings(const fb_results *results)
{
    const fb_table *manifest = &results->store.manifest;
    fb_strings warnings = {0};
    for (size_t row = 0; row < manifest->rows; row++) {
        if (strncmp(fb_table_text(manifest, row, "key"), "warning.", strlen("warning.")) == 0)
            fb_strings_add(results->arena, &warnings, fb_table_text(manifest, row, "value"));
    }
    return warnings;
}

size_t fb_find_axis(const fb_results *results, const char *column)
{
    size_t i = 0;
    while (i < results->axis_count && strcmp(results->view->axes[i].column, column) != 0)
        i++;
    return i;
}

size_t fb_find_measure(const fb_results *results, const char *column)
{
    size_t i = 0;
    while (i < results->measure_count && strcmp(results->view->measures[i].column, column) != 0)
        i++;
    return i;
}

size_t fb_find_speedup(const fb_results *results, const char *column)
{
    size_t i = 0;
    while (i < results->speedup_count && strcmp(results->view->speedups[i].column, column) != 0)
        i++;
    return i;
}

size_t fb_first_score(const fb_results *results)
{
    size_t i = 0;
    while (i < results->measure_count && !results->view->measures[i].tested)
        i++;
    return i;
}

static int compare_values(const char *a, const char *b)
{
    const double x = strtod(a, NULL), y = strtod(b, NULL);
    if (x < y || x > y)
        return x < y ? -1 : 1;
    return strcmp(a, b);
}

static int by_value(const void *left, const void *right)
{
    return compare_values(*(const char *const *)left, *(const char *const *)right);
}

fb_strings fb_axis_values(const fb_results *results, const fb_group_grid *grid, size_t axis)
{
    fb_strings values = {0};
    for (size_t place = 0; place < grid->place_count; place++)
        fb_strings_include(results->arena, &values, grid->places[place]->axes[axis]);
    if (values.count)
        qsort(values.items, values.count, sizeof *values.items, by_value);
    return values;
}

const char *fb_axis_heading(const fb_results *results, size_t axis)
{
    const fb_axis *spec = &results->view->axes[axis];
    return spec->unit ? fb_words(results->arena, "%s (%s)", spec->label, spec->unit) : spec->label;
}

int fb_compare_places(const fb_group *a, const fb_group *b)
{
    int order = 0;
    for (size_t axis = 0; axis < FB_MAX_AXES && a->axes[axis] && !order; axis++)
        order = compare_values(a->axes[axis], b->axes[axis]);
    return order;
}

static int by_place(const void *left, const void *right)
{
    return fb_compare_places(*(const fb_group *const *)left, *(const fb_group *const *)right);
}

size_t fb_distinct_places(const fb_group **groups, size_t count)
{
    qsort(groups, count, sizeof(const fb_group *), by_place);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || fb_compare_places(groups[kept - 1], groups[i]) != 0)
            groups[kept++] = groups[i];
    }
    return kept;
}

const fb_group *fb_grid_group(const fb_group_grid *grid, size_t place, size_t variant)
{
    const bool inside = place < grid->place_count && variant < grid->stride;
    return inside ? grid->cells[place * grid->stride + variant] : NULL;
}

size_t fb_grid_place(const fb_group_grid *grid, const fb_group *like)
{
    const fb_group **found =
        bsearch(&like, grid->places, grid->place_count, sizeof(const fb_group *), by_place);
    return found ? (size_t)(found - grid->places) : grid->place_count;
}

const char *fb_without_metric(fb_arena *arena, const char *words)
{
    const fb_strings all = fb_strings_split(arena, words, " ");
    const char *kept = "";
    for (size_t i = 0; i < all.count; i++) {
        if (!sets(all.items[i], "metric"))
            kept = fb_words_join(arena, kept, " ", all.items[i]);
    }
    return kept;
}

bool fb_groups_are_twins(const fb_group *a, const fb_group *b)
{
    return a->method_order == b->method_order && strcmp(a->other_settings, b->other_settings) == 0;
}

const fb_group *fb_grid_twin(const fb_group_grid *grid, size_t place, const fb_group *like,
                             const char *metric)
{
    for (size_t i = 0; i < grid->variant_count; i++) {
        const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
        if (group && fb_groups_are_twins(group, like) && strcmp(group->metric, metric) == 0)
            return group;
    }
    return NULL;
}

size_t fb_grid_fullest_place(const fb_group_grid *grid, size_t measure)
{
    size_t fullest = grid->place_count, most = 1;
    for (size_t place = 0; place < grid->place_count; place++) {
        size_t count = 0;
        for (size_t i = 0; i < grid->variant_count; i++) {
            const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
            count += group && group->measures[measure].count;
        }
        if (count >= most) {
            most = count;
            fullest = place;
        }
    }
    return fullest;
}

const char *fb_group_place(const fb_results *results, const fb_group *group)
{
    fb_text text = {0};
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (*group->axes[axis])
            fb_text_printf(&text, "%s%s=%s", text.length ? " " : "",
                           results->view->axes[axis].column, group->axes[axis]);
    }
    return fb_words_keep(results->arena, &text);
}

const char *fb_describe_trouble(fb_arena *arena, const size_t cells[FB_STATUS_COUNT])
{
    fb_text text = {0};
    for (size_t status = 1; status < FB_STATUS_COUNT; status++) {
        if (cells[status])
            fb_text_printf(&text, "%s%zu %s", text.length ? ", " : "", cells[status],
                           fb_status_names[status]);
    }
    return fb_words_keep(arena, &text);
}

const fb_group *fb_results_group(const fb_results *results, size_t row)
{
    return &results->groups[results->row_groups[row]];
}
