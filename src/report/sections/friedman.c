/* Friedman's test of whether the methods' ranks differ, as friedman.csv and as a table. */
#include "report/sections/common.h"

#include <math.h>

/* The first axis always has a column, and another only if it is used. */
static bool has_column(const fb_results *results, size_t axis)
{
    return axis == 0 || results->axis_used[axis];
}

static void add_numbers_row(const fb_results *results, const fb_grid_slice *slice,
                            const fb_shown_measure *shown, const fb_ranking *ranking,
                            fb_text_table *table)
{
    fb_text_table_add(table, shown->column);
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (has_column(results, axis))
            fb_text_table_add(table, slice->place ? slice->place->axes[axis] : "");
    }
    fb_text_table_add_value(table, ranking->test.statistic);
    fb_text_table_add_value(table, ranking->test.p);
    fb_text_table_add_value(table, ranking->test.critical_difference);
}

static void add_row(const fb_results *results, const fb_grid_slice *slice,
                    const fb_shown_measure *shown, const fb_ranking *ranking, fb_text_table *table)
{
    fb_arena *arena = results->arena;
    const fb_friedman *test = &ranking->test;
    fb_text_table_add(table, shown->label);
    fb_add_place_cells(results, slice->place, table);
    fb_text_table_add_value(table, (double)ranking->dataset_count);
    fb_text_table_add_value(table, (double)ranking->variant_count);
    fb_text_table_add(table,
                      isnan(test->p) ? "all tied" : fb_words(arena, "%.2f", test->statistic));
    fb_text_table_add(
        table, fb_marked(arena, fb_words_p_value(arena, test->p), ranking->caveats, &table->notes));
    fb_text_table_add(table, fb_words(arena, "%.2f", test->critical_difference));
    fb_text_table_note(table, ranking->left_out);
}

void fb_add_friedman(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Data sets", FB_TEXT_TABLE_NUMBER},           {"Methods", FB_TEXT_TABLE_NUMBER},
        {"Statistic", FB_TEXT_TABLE_NUMBER},           {"p", FB_TEXT_TABLE_NUMBER},
        {"Critical difference", FB_TEXT_TABLE_NUMBER},
    };
    const fb_results *results = report->results;
    fb_text_table numbers = {.arena = results->arena, .name = "friedman"};
    fb_text_table_add_named_columns(&numbers, "", "measure");
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (has_column(results, axis))
            fb_text_table_add_named_columns(&numbers, "", results->view->axes[axis].column);
    }
    fb_text_table_add_named_columns(&numbers, "", "statistic p critical_difference");
    fb_text_table table = {results->arena, "friedman", .title = "Friedman's test"};
    fb_text_table_add_column(&table, "Measure", FB_TEXT_TABLE_NAME);
    fb_add_place_columns(results, &table);
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    fb_text_table_note(&table,
                       "The data sets are the blocks, and a method's value is its mean over the "
                       "rounds. Where p is below 0.05, two methods differ if their mean ranks are "
                       "further apart than Nemenyi's critical difference (Demšar, 2006). The "
                       "p-value is from the chi-squared law, which is rough with few data sets.");
    const fb_measure_list measures = fb_ranked_measures(results);
    for (size_t i = 0; i < measures.count; i++) {
        for (size_t s = 0; s < report->slice_count; s++) {
            const fb_ranking ranking =
                fb_rank_slice(results, &report->slices[s], &measures.items[i]);
            if (ranking.variant_count < 3)
                continue;
            add_numbers_row(results, &report->slices[s], &measures.items[i], &ranking, &numbers);
            add_row(results, &report->slices[s], &measures.items[i], &ranking, &table);
        }
    }
    if (fb_text_table_rows(&numbers) == 0)
        numbers.column_count = 0;
    fb_document_add_numbers(report->document, &numbers);
    fb_document_add_table(report->document, &table);
}
