/* A table for each measure and speed-up of a data set, and one of Wilcoxon's p-values: a row for
 * each place on the axes, and a column for each variant. */
#include "report/sections/common.h"

#include <math.h>
#include <string.h>

typedef void cell_writer(const fb_results *results, const fb_shown_measure *shown,
                         const fb_group *group, fb_text_table *table);

/* For a long sweep at a few places, a row for each variant reads better. */
static void fill_turned(const fb_report *report, const fb_shown_measure *shown, cell_writer *add,
                        fb_text_table *table)
{
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    table->key_columns = 1;
    fb_text_table_add_column(table, "Method", FB_TEXT_TABLE_NAME);
    for (size_t place = 0; place < grid->place_count; place++)
        fb_text_table_add_column(table, fb_group_place(results, grid->places[place]),
                                 FB_TEXT_TABLE_NUMBER);
    for (size_t i = 0; i < grid->variant_count; i++) {
        fb_text_table_add(table, results->variants.items[grid->variants[i]]);
        for (size_t place = 0; place < grid->place_count; place++)
            add(results, shown, fb_grid_group(grid, place, grid->variants[i]), table);
    }
}

static void fill(const fb_report *report, const fb_shown_measure *shown, cell_writer *add,
                 fb_text_table *table)
{
    enum { MANY_VARIANTS = 8 };
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    if (grid->variant_count >= MANY_VARIANTS && grid->variant_count > 2 * grid->place_count) {
        fill_turned(report, shown, add, table);
        return;
    }
    fb_add_place_columns(results, table);
    for (size_t i = 0; i < grid->variant_count; i++)
        fb_text_table_add_column(table, results->variants.items[grid->variants[i]],
                                 FB_TEXT_TABLE_NUMBER);
    for (size_t place = 0; place < grid->place_count; place++) {
        fb_add_place_cells(results, grid->places[place], table);
        for (size_t i = 0; i < grid->variant_count; i++)
            add(results, shown, fb_grid_group(grid, place, grid->variants[i]), table);
    }
}

static void add_measure_table(const fb_report *report, const fb_shown_measure *shown, bool score)
{
    const fb_results *results = report->results;
    fb_text_table table = fb_dataset_table(report, shown->column, shown->heading);
    fb_note_measure(results, shown, &table);
    if (score)
        fb_note_overlap(results, report->grid, &table);
    fb_text_table_note(&table, fb_results_fact(results, "data.%s.caveat", report->grid->dataset));
    if (fb_shown_measure_exists(results, shown, report->grid))
        fill(report, shown, fb_add_measure_cell, &table);
    fb_document_add_table(report->document, &table);
}

static void add_p_value(const fb_results *results, const fb_shown_measure *shown,
                        const fb_group *group, fb_text_table *table)
{
    const char *text = fb_why_absent(group);
    if (!text) {
        const fb_significance *test = &group->tests[shown->index];
        const double p = test->p[FB_WILCOXON];
        text = fb_marked(results->arena, fb_words_p_value(results->arena, p),
                         isnan(p) ? 0 : fb_group_caveats(group, test->pairs, false), &table->notes);
    }
    fb_text_table_add(table, text);
}

static void add_wilcoxon_table(const fb_report *report, const fb_shown_measure *shown)
{
    const fb_results *results = report->results;
    fb_text_table table = fb_dataset_table(
        report, fb_words(results->arena, "%s_wilcoxon", shown->column),
        fb_words(results->arena, "%s against %s, p-values", shown->label, results->baseline));
    fb_text_table_note(&table,
                       "Wilcoxon's signed-rank test, two-sided and paired by round, with no "
                       "correction for the number of tests. It takes six rounds that differ to "
                       "reach p < 0.05.");
    fb_note_overlap(results, report->grid, &table);
    fb_note_metric_pairs(results, &table);
    if (*results->baseline && report->grid->variant_count > 1 &&
        strcmp(shown->column, results->score) == 0)
        fill(report, shown, add_p_value, &table);
    fb_document_add_table(report->document, &table);
}

void fb_add_measures(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_measure_list measures = fb_main_measures(results);
    /* With no axis, the overview has already shown every group. */
    for (size_t i = 0; results->axis_count && i < measures.count; i++) {
        const fb_shown_measure *shown = &measures.items[i];
        const bool score = !shown->speedup && results->view->measures[shown->index].tested;
        add_measure_table(report, shown, score);
        if (score)
            add_wilcoxon_table(report, shown);
    }
}
