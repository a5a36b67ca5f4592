/* The tables that say what made a folder, and what went wrong. */
#include "report/sections/tables.h"

#include <string.h>

static bool same_trouble(const fb_results *results, size_t a, size_t b)
{
    static const char *const columns[] = {"status", "method", "dataset", "params", "reason"};
    for (size_t i = 0; i < FB_COUNT(columns); i++) {
        if (strcmp(fb_results_text(results, a, columns[i]),
                   fb_results_text(results, b, columns[i])) != 0)
            return false;
    }
    return true;
}

/* Adds the row, and marks it and the later ones with the same trouble as `listed`. */
static void add_trouble_row(const fb_results *results, size_t row, bool *listed,
                            fb_text_table *table)
{
    size_t count = 0;
    for (size_t other = row; other < results->store.runs.rows; other++) {
        if (!listed[other] && same_trouble(results, row, other)) {
            listed[other] = true;
            count++;
        }
    }
    const fb_group *group = fb_results_group(results, row);
    const char *round = fb_words(table->arena, "round=%s", fb_results_text(results, row, "round"));
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->variant);
    fb_text_table_add(table, fb_results_text(results, row, "status"));
    fb_text_table_add_value(table, (double)count);
    fb_text_table_add(table,
                      fb_words_join(table->arena, fb_group_place(results, group), " ", round));
    fb_text_table_add(table, fb_results_text(results, row, "reason"));
}

fb_text_table fb_trouble_table(const fb_results *results)
{
    fb_text_table table = {results->arena, "failures", "Cells that are left out of every number",
                           .key_columns = 2};
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Status", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Cells", FB_TEXT_TABLE_NUMBER);
    fb_text_table_add_column(&table, "First at", FB_TEXT_TABLE_PROSE);
    fb_text_table_add_column(&table, "Reason", FB_TEXT_TABLE_PROSE);
    const size_t rows = results->store.runs.rows;
    bool *listed = fb_arena_zero(results->arena, rows, sizeof *listed);
    for (size_t status = FB_STATUS_COUNT - 1; listed && status > 0; status--) {
        for (size_t row = 0; row < rows && !results->arena->failed; row++) {
            if (!listed[row] &&
                strcmp(fb_results_text(results, row, "status"), fb_status_names[status]) == 0)
                add_trouble_row(results, row, listed, &table);
        }
    }
    return table;
}

fb_text_table fb_provenance_table(const fb_results *results)
{
    fb_text_table table = {results->arena, "provenance", "The manifest", .key_columns = 1};
    fb_text_table_add_column(&table, "Key", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Value", FB_TEXT_TABLE_PROSE);
    const fb_table *manifest = &results->store.manifest;
    for (size_t row = 0; row < manifest->rows; row++) {
        fb_text_table_add(&table, fb_table_text(manifest, row, "key"));
        fb_text_table_add(&table, fb_table_text(manifest, row, "value"));
    }
    return table;
}
