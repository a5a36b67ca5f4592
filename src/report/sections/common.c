#include "report/sections/common.h"

#include "report/results/planned.h"

#include <string.h>

const char *fb_dataset_file(const fb_report *report, const char *stem)
{
    fb_arena *arena = report->results->arena;
    return fb_words(arena, "%s-%s", stem, fb_words_file_name(arena, report->grid->dataset));
}

const char *fb_dataset_heading(const fb_report *report, const char *title)
{
    return fb_words(report->results->arena, "%s: %s",
                    fb_dataset_title(report->results, report->grid->dataset), title);
}

fb_text_table fb_dataset_table(const fb_report *report, const char *stem, const char *title)
{
    return (fb_text_table){report->results->arena, fb_dataset_file(report, stem),
                           .title = fb_dataset_heading(report, title)};
}

fb_shown_measure fb_shown_score(const fb_results *results)
{
    return fb_shown_measure_find(results, results->score);
}

fb_measure_list fb_main_measures(const fb_results *results)
{
    fb_measure_list list = {0};
    for (size_t i = 0; i < results->measure_count; i++) {
        if (!results->view->measures[i].minor)
            list.items[list.count++] =
                fb_shown_measure_find(results, results->view->measures[i].column);
    }
    for (size_t i = 0; i < results->speedup_count; i++)
        list.items[list.count++] =
            fb_shown_measure_find(results, results->view->speedups[i].column);
    return list;
}

fb_measure_list fb_ranked_measures(const fb_results *results)
{
    fb_measure_list list = {{fb_shown_score(results)}, *results->score != '\0'};
    for (size_t i = 0; *results->score && i < results->measure_count; i++) {
        const fb_measure *measure = &results->view->measures[i];
        if ((measure->tested || measure->gated) && i != list.items[0].index)
            list.items[list.count++] = fb_shown_measure_find(results, measure->column);
    }
    return list;
}

void fb_note_metric_pairs(const fb_results *results, fb_text_table *table)
{
    for (size_t i = 1; i < results->group_count; i++) {
        if (strcmp(results->groups[i].metric, results->groups[0].metric) != 0)
            fb_text_table_note(table, "Another method is set against the baseline under its own "
                                      "metric, where the baseline was run under that.");
    }
}

void fb_note_measure(const fb_results *results, const fb_shown_measure *shown, fb_text_table *table)
{
    if (!shown->speedup) {
        fb_text_table_note(table, "Mean ± standard deviation over the rounds.");
        return;
    }
    fb_text_table_note(table, fb_words(results->arena,
                                       "Speed-ups are over %s: the geometric mean of the ratios, "
                                       "paired by round, and its 95%% interval.",
                                       fb_shown_measure_reference(results, shown)));
    fb_text_table_note(table, fb_shown_measure_footnote(results, shown));
    if (!shown->speedup->axis)
        fb_note_metric_pairs(results, table);
}

const char *fb_why_absent(const fb_group *group)
{
    if (!group || group->row_count)
        return group ? NULL : "not run";
    size_t status = FB_STATUS_COUNT - 1;
    while (status > 0 && group->cells[status] == 0)
        status--;
    return fb_status_names[status];
}

void fb_add_measure_cell(const fb_results *results, const fb_shown_measure *shown,
                         const fb_group *group, fb_text_table *table)
{
    const char *text = fb_why_absent(group);
    if (!text)
        text = fb_shown_measure_marked(results, shown, group, &table->notes);
    fb_text_table_add(table, *text ? text : "–");
}

void fb_note_overlap(const fb_results *results, const fb_group_grid *grid, fb_text_table *table)
{
    if (grid->groups->planned_rounds < 2)
        return;
    fb_text_table_note(
        table, fb_planned_one_split(results, grid->dataset)
                   ? "Every round has the same split, so the rounds do not show how a score varies "
                     "between splits, and no test is made."
                   : "The splits of one data set overlap, so the rounds are not independent: their "
                     "deviation, its interval and Wilcoxon's test all overstate how sure a "
                     "difference is. The corrected resampled t-test allows for the overlap.");
}

void fb_note_circumstances(const fb_results *results, const fb_group_grid *grid, fb_strings *notes)
{
    fb_arena *arena = results->arena;
    if (grid) {
        const char *sample = fb_results_fact(results, "dataset.%s.rows", grid->dataset);
        if (*sample &&
            strcmp(sample, fb_results_fact(results, "data.%s.rows", grid->dataset)) == 0 &&
            *fb_results_fact(results, "data.%s.file", grid->dataset))
            fb_strings_add(arena, notes,
                           fb_words(arena, "Measured on a sample of %s rows.", sample));
        const char *caveat = fb_results_fact(results, "data.%s.caveat", grid->dataset);
        if (*caveat)
            fb_strings_add(arena, notes, caveat);
    }
    const fb_strings warnings = fb_results_warnings(results);
    for (size_t i = 0; i < warnings.count; i++)
        fb_strings_add(arena, notes, fb_words(arena, "Warning: %s.", warnings.items[i]));
}
