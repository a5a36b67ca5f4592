#include "report/stats/results.h"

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
    const char *round = fb_results_text(results, row, "round");
    for (size_t i = 0; partner && i < partner->row_count; i++) {
        if (strcmp(fb_results_text(results, partner->rows[i], "round"), round) == 0)
            return fb_results_number(results, partner->rows[i], column);
    }
    return NAN;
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

const char *fb_results_machine(const fb_results *results)
{
    return fb_words_join(results->arena, fb_results_fact(results, "machine.cpu"), " with ",
                         fb_results_fact(results, "machine.gpu"));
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

fb_strings fb_axis_values(const fb_results *results, const char *dataset, size_t axis)
{
    fb_strings values = {0};
    for (size_t i = 0; i < results->group_count; i++) {
        if (strcmp(results->groups[i].dataset, dataset) == 0)
            fb_strings_include(results->arena, &values, results->groups[i].axes[axis]);
    }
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

const char *fb_group_place(const fb_results *results, const fb_group *group)
{
    fb_text text = {0};
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_printf(&text, "%s%s=%s", axis ? " " : "", results->view->axes[axis].column,
                       group->axes[axis]);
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

static fb_group identify(const fb_results *results, size_t row)
{
    fb_group group = {.dataset = fb_results_text(results, row, "dataset"),
                      .method = fb_results_text(results, row, "method"),
                      .params = fb_results_text(results, row, "params"),
                      .device = ""};
    for (size_t axis = 0; axis < results->axis_count; axis++)
        group.axes[axis] = fb_results_setting(results, row, results->view->axes[axis].column);
    return group;
}

static fb_group *find_group(const fb_results *results, const fb_group *wanted)
{
    /* Backwards, since the rows of a data set come together. */
    for (size_t i = results->group_count; i-- > 0;) {
        fb_group *group = &results->groups[i];
        if (strcmp(group->method, wanted->method) == 0 &&
            strcmp(group->dataset, wanted->dataset) == 0 &&
            strcmp(group->params, wanted->params) == 0 && fb_compare_places(group, wanted) == 0)
            return group;
    }
    return NULL;
}

const fb_group *fb_results_group(const fb_results *results, size_t row)
{
    const fb_group wanted = identify(results, row);
    return find_group(results, &wanted);
}

static const char *without_axes(const fb_results *results, const char *params)
{
    const fb_strings words = fb_strings_split(results->arena, params, " ");
    fb_strings kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        bool is_axis = false;
        for (size_t axis = 0; axis < results->axis_count; axis++)
            is_axis |= sets(words.items[i], results->view->axes[axis].column);
        if (!is_axis)
            fb_strings_add(results->arena, &kept, words.items[i]);
    }
    return fb_strings_join(results->arena, &kept, " ");
}

static fb_group *include_group(fb_results *results, size_t row)
{
    fb_group wanted = identify(results, row);
    fb_group *found = find_group(results, &wanted);
    if (found)
        return found;
    if (!fb_arena_reserve(results->arena, &results->groups, &results->group_capacity,
                          results->group_count + 1, sizeof wanted))
        return NULL;
    wanted.settings = without_axes(results, wanted.params);
    wanted.dataset_order = fb_strings_include(results->arena, &results->datasets, wanted.dataset);
    wanted.method_order = fb_strings_include(results->arena, &results->methods, wanted.method);
    results->groups[results->group_count] = wanted;
    return &results->groups[results->group_count++];
}

static fb_status add_row(fb_results *results, size_t row, fb_error *error)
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
    fb_group *group = include_group(results, row);
    if (!group)
        return FB_OUT_OF_MEMORY(error);
    group->cells[status]++;
    if (status != 0)
        return FB_OK;
    if (!fb_arena_reserve(results->arena, &group->rows, &group->row_capacity, group->row_count + 1,
                          sizeof row))
        return FB_OUT_OF_MEMORY(error);
    group->rows[group->row_count++] = row;
    group->device = fb_results_text(results, row, "device");
    return FB_OK;
}

static int by_identity(const void *left, const void *right)
{
    const fb_group *a = left, *b = right;
    if (a->dataset_order != b->dataset_order)
        return a->dataset_order < b->dataset_order ? -1 : 1;
    if (a->method_order != b->method_order)
        return a->method_order < b->method_order ? -1 : 1;
    const int order = strverscmp(a->settings, b->settings);
    return order ? order : fb_compare_places(a, b);
}

/* The words of `settings` that not all of the method's variants have. */
static const char *telling_words(fb_arena *arena, const char *settings, const fb_strings *all)
{
    const fb_strings words = fb_strings_split(arena, settings, " ");
    fb_strings telling = {0};
    for (size_t other = 0; other < all->count; other++) {
        const fb_strings theirs = fb_strings_split(arena, all->items[other], " ");
        for (size_t i = 0; i < words.count; i++) {
            if (fb_strings_find(&theirs, words.items[i]) == theirs.count)
                fb_strings_include(arena, &telling, words.items[i]);
        }
    }
    fb_strings ordered = {0};
    for (size_t i = 0; i < words.count; i++) {
        if (fb_strings_find(&telling, words.items[i]) < telling.count)
            fb_strings_add(arena, &ordered, words.items[i]);
    }
    return fb_strings_join(arena, &ordered, " ");
}

static void name_variants(fb_results *results, size_t method)
{
    fb_arena *arena = results->arena;
    fb_strings all = {0};
    for (size_t i = 0; i < results->group_count; i++) {
        if (results->groups[i].method_order == method)
            fb_strings_include(arena, &all, results->groups[i].settings);
    }
    for (size_t variant = 0; variant < all.count; variant++) {
        const char *name = fb_words_join(arena, results->methods.items[method], " ",
                                         telling_words(arena, all.items[variant], &all));
        for (size_t i = 0; i < results->group_count; i++) {
            fb_group *group = &results->groups[i];
            if (group->method_order == method && strcmp(group->settings, all.items[variant]) == 0)
                group->variant = name;
        }
    }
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
    results->baseline = "";
    /* The rows cannot give the order of the methods, which take turns at going first. */
    const fb_strings listed =
        fb_strings_split(results->arena, fb_results_fact(results, "experiment.methods"), ",");
    for (size_t i = 0; i < listed.count; i++)
        fb_strings_include(results->arena, &results->methods,
                           listed.items[i] + strspn(listed.items[i], " "));
    for (size_t row = 0; row < results->store.runs.rows; row++)
        FB_TRY(add_row(results, row, error));
    if (results->group_count)
        qsort(results->groups, results->group_count, sizeof *results->groups, by_identity);
    for (size_t method = 0; method < results->methods.count; method++)
        name_variants(results, method);
    return results->arena->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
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
