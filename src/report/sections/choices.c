/* The parameters that the validation rows chose. */
#include "report/results/tally.h"
#include "report/sections/common.h"

static void add_rows(const fb_results *results, const fb_group *group, fb_text_table *table)
{
    fb_tally choices = {.arena = results->arena};
    for (size_t i = 0; i < group->row_count; i++) {
        const char *chosen = fb_results_text(results, group->rows[i], "chosen");
        if (*chosen)
            fb_tally_add(&choices, group->rows[i], "%s", chosen);
    }
    fb_tally_finish(&choices);
    for (size_t i = 0; i < choices.count; i++) {
        fb_text_table_add(table, group->variant);
        fb_add_place_cells(results, group, table);
        fb_text_table_add(table, fb_results_text(results, choices.items[i].first_row, "chosen"));
        fb_text_table_add_value(table, (double)choices.items[i].rows);
    }
}

void fb_add_choices(fb_report *report)
{
    fb_text_table table = fb_dataset_table(report, "chosen", "Chosen parameters");
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_add_place_columns(report->results, &table);
    fb_text_table_add_column(&table, "Choice", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Rounds", FB_TEXT_TABLE_NUMBER);
    fb_text_table_note(&table, "Each round chose on a part of its training rows. The test rows "
                               "played no part. The training time leaves out the choosing.");
    for (size_t i = 0; i < report->grid->group_count; i++)
        add_rows(report->results, &report->grid->groups[i], &table);
    fb_document_add_table(report->document, &table);
}
