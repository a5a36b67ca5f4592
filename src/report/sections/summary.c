/* summary.csv: every statistic of every group, for programs. */
#include "report/sections/common.h"

static void add_summary_columns(const fb_results *results, fb_text_table *table)
{
    const fb_presentation *view = results->view;
    fb_text_table_add_named_columns(table, "", "dataset method params");
    fb_add_axis_columns(results, table);
    for (size_t status = 0; status < FB_STATUS_COUNT; status++)
        fb_text_table_add_named_columns(table, "rounds", fb_status_names[status]);
    fb_text_table_add_named_columns(table, "rounds", "planned");
    for (size_t m = 0; m < results->measure_count; m++) {
        fb_text_table_add_named_columns(table, view->measures[m].column,
                                        "mean sd median ci_low ci_high");
        if (view->measures[m].tested)
            fb_text_table_add_named_columns(
                table, view->measures[m].column,
                "wilcoxon_p wilcoxon_holm_p corrected_t_p corrected_t_holm_p");
    }
    fb_text_table_add_named_columns(table, "", "baseline");
    for (size_t s = 0; s < results->speedup_count; s++) {
        fb_text_table_add_named_columns(table, "", view->speedups[s].column);
        fb_text_table_add_named_columns(table, view->speedups[s].column, "ci_low ci_high pairs");
    }
}

static void add_summary_row(const fb_results *results, const fb_group *group, fb_text_table *table)
{
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->method);
    fb_text_table_add(table, group->params);
    fb_add_axis_cells(results, group, table);
    for (size_t status = 0; status < FB_STATUS_COUNT; status++)
        fb_text_table_add_value(table, (double)group->cells[status]);
    fb_text_table_add_value(table, (double)group->planned_rounds);
    for (size_t m = 0; m < results->measure_count; m++) {
        const fb_estimate *estimate = &group->measures[m];
        fb_text_table_add_value(table, estimate->mean);
        fb_text_table_add_value(table, estimate->sd);
        fb_text_table_add_value(table, estimate->median);
        fb_text_table_add_value(table, estimate->low);
        fb_text_table_add_value(table, estimate->high);
        for (size_t test = 0; results->view->measures[m].tested && test < FB_TEST_COUNT; test++) {
            fb_text_table_add_value(table, group->tests[m].p[test]);
            fb_text_table_add_value(table, group->tests[m].holm[test]);
        }
    }
    fb_text_table_add(table, results->baseline);
    for (size_t s = 0; s < results->speedup_count; s++) {
        fb_text_table_add_value(table, group->speedups[s].mean);
        fb_text_table_add_value(table, group->speedups[s].low);
        fb_text_table_add_value(table, group->speedups[s].high);
        fb_text_table_add_value(table, (double)group->speedups[s].count);
    }
}

void fb_add_summary(fb_report *report)
{
    const fb_results *results = report->results;
    fb_text_table table = {.arena = results->arena, .name = "summary"};
    add_summary_columns(results, &table);
    for (size_t i = 0; i < results->group_count; i++)
        add_summary_row(results, &results->groups[i], &table);
    fb_document_add_numbers(report->document, &table);
}
