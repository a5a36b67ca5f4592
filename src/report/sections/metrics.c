/* Where a method was run under several metrics: for the score and each gated time, a table of the
 * metrics against the data sets. */
#include "report/sections/common.h"

#include <math.h>
#include <string.h>

/* NULL if the method of `like` was not run on that data set under the metric. */
static const fb_group *find_cell(const fb_group_grid *grid, const fb_shown_measure *shown,
                                 const fb_group *like, const char *metric)
{
    return fb_grid_twin(grid, fb_grid_fullest_place(grid, shown->index), like, metric);
}

static bool is_best(const fb_results *results, const fb_shown_measure *shown, const fb_group *group,
                    const fb_strings *metrics)
{
    const fb_group_grid *grid = &results->grids[group->dataset_order];
    const bool higher = results->view->measures[shown->index].tested;
    double best = NAN;
    for (size_t m = 0; m < metrics->count; m++) {
        const fb_group *rival = find_cell(grid, shown, group, metrics->items[m]);
        if (rival)
            best = (higher ? fmax : fmin)(best, fb_shown_measure_estimate(shown, rival)->mean);
    }
    return fb_values_tie(fb_shown_measure_estimate(shown, group)->mean, best);
}

static bool was_run(const fb_results *results, const fb_group *like, const char *metric)
{
    for (const fb_group *group = results->groups; group < results->groups + results->group_count;
         group++) {
        if (group->row_count && fb_groups_are_twins(group, like) &&
            strcmp(group->metric, metric) == 0)
            return true;
    }
    return false;
}

static void add_method(const fb_results *results, const fb_shown_measure *shown,
                       const fb_group *like, const fb_strings *all_metrics, fb_text_table *table)
{
    fb_strings metrics = {0};
    for (size_t m = 0; m < all_metrics->count; m++) {
        if (was_run(results, like, all_metrics->items[m]))
            fb_strings_add(results->arena, &metrics, all_metrics->items[m]);
    }
    for (size_t m = 0; metrics.count > 1 && m < metrics.count; m++) {
        fb_text_table_add(table, fb_without_metric(results->arena, like->variant));
        fb_text_table_add(table, metrics.items[m]);
        for (size_t d = 0; d < results->datasets.count; d++) {
            const fb_group *group = find_cell(&results->grids[d], shown, like, metrics.items[m]);
            fb_add_measure_cell(results, shown, group, table);
            if (group && is_best(results, shown, group, &metrics))
                fb_text_table_embolden(table);
        }
    }
}

static void add_dataset_column(const fb_results *results, const fb_group_grid *grid,
                               const fb_shown_measure *shown, fb_text_table *table)
{
    const char *title = fb_dataset_title(results, grid->dataset);
    const char *caveat = fb_results_fact(results, "data.%s.caveat", grid->dataset);
    const size_t place = fb_grid_fullest_place(grid, shown->index);
    fb_text_table_add_column(table, title, FB_TEXT_TABLE_NUMBER);
    if (place < grid->place_count && results->axis_count)
        fb_text_table_note(table, fb_words(results->arena, "%s: %s.", title,
                                           fb_describe_place(results, grid->places[place])));
    if (*caveat)
        fb_text_table_note(table, fb_words(results->arena, "%s: %s", title, caveat));
}

static void add_table(const fb_report *report, const fb_shown_measure *shown,
                      const fb_strings *metrics)
{
    const fb_results *results = report->results;
    fb_arena *arena = results->arena;
    fb_text_table table = {arena, fb_words(arena, "metrics_%s", shown->column),
                           fb_words(arena, "%s under each metric", shown->heading),
                           .key_columns = 2};
    fb_note_measure(results, shown, &table);
    fb_text_table_note(&table, "Each method's best metric on a data set is in bold.");
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Metric", FB_TEXT_TABLE_NAME);
    for (size_t d = 0; d < results->datasets.count; d++)
        add_dataset_column(results, &results->grids[d], shown, &table);
    fb_strings methods = {0};
    for (const fb_group *group = results->groups; group < results->groups + results->group_count;
         group++) {
        const size_t known = methods.count;
        if (fb_strings_include(arena, &methods, fb_without_metric(arena, group->variant)) == known)
            add_method(results, shown, group, metrics, &table);
    }
    fb_document_add_table(report->document, &table);
}

void fb_add_metrics(fb_report *report)
{
    const fb_results *results = report->results;
    fb_strings metrics = {0};
    for (size_t row = 0; row < results->store.runs.rows; row++)
        fb_strings_include(results->arena, &metrics, fb_results_group(results, row)->metric);
    for (size_t i = 0; metrics.count > 1 && i < results->measure_count; i++) {
        const fb_measure *measure = &results->view->measures[i];
        const fb_shown_measure shown = fb_shown_measure_find(results, measure->column);
        if ((measure->gated || strcmp(measure->column, results->score) == 0) &&
            fb_shown_measure_exists(results, &shown, NULL))
            add_table(report, &shown, &metrics);
    }
}
