/* The cells that are not `ok`, with their reasons, the gravest first. */
#include "report/results/tally.h"
#include "report/sections/sections.h"

#include <string.h>

static void add_row(const fb_results *results, const fb_tally_item *item, fb_text_table *table)
{
    const size_t row = item->first_row;
    const fb_group *group = fb_results_group(results, row);
    const char *round = fb_words(table->arena, "round=%s", fb_results_text(results, row, "round"));
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->variant);
    fb_text_table_add(table, fb_results_text(results, row, "status"));
    fb_text_table_add_value(table, (double)item->rows);
    fb_text_table_add(table,
                      fb_words_join(table->arena, fb_group_place(results, group), " ", round));
    fb_text_table_add(table, fb_results_text(results, row, "reason"));
}

void fb_add_failures(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Data set", FB_TEXT_TABLE_NAME},  {"Method", FB_TEXT_TABLE_NAME},
        {"Status", FB_TEXT_TABLE_NAME},    {"Cells", FB_TEXT_TABLE_NUMBER},
        {"First at", FB_TEXT_TABLE_PROSE}, {"Reason", FB_TEXT_TABLE_PROSE},
    };
    const fb_results *results = report->results;
    fb_text_table table = {results->arena, "failures", "Cells that are left out of every number",
                           .key_columns = 2};
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    for (size_t status = FB_STATUS_COUNT - 1; status > 0; status--) {
        fb_tally alike = {.arena = results->arena};
        for (size_t row = 0; row < results->store.runs.rows; row++) {
            const fb_group *group = fb_results_group(results, row);
            if (strcmp(fb_results_text(results, row, "status"), fb_status_names[status]) == 0)
                fb_tally_add(&alike, row, "%s\n%s\n%s\n%s", group->dataset, group->method,
                             group->params, fb_results_text(results, row, "reason"));
        }
        fb_tally_finish(&alike);
        for (size_t i = 0; i < alike.count; i++)
            add_row(results, &alike.items[i], &table);
    }
    fb_document_add_table(report->document, &table);
}
