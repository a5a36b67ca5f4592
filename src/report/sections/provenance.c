/* The manifest, which says what made the folder. */
#include "report/sections/sections.h"

void fb_add_provenance(fb_report *report)
{
    const fb_results *results = report->results;
    fb_text_table table = {results->arena, "provenance", "The manifest", .key_columns = 1};
    fb_text_table_add_column(&table, "Key", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Value", FB_TEXT_TABLE_PROSE);
    const fb_table *manifest = &results->store.manifest;
    for (size_t row = 0; row < manifest->rows; row++) {
        fb_text_table_add(&table, fb_table_text(manifest, row, "key"));
        fb_text_table_add(&table, fb_table_text(manifest, row, "value"));
    }
    fb_document_add_table(report->document, &table);
}
