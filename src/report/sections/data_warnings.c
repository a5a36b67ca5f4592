/* What `run` warned of when it loaded the data sets. */
#include "report/sections/sections.h"

#include <string.h>

/* Whether a key of the manifest is data.DATASET.warning_WORD. A data set's name may hold dots. */
static bool warns_of(const char *key, const char *stem)
{
    const size_t length = strlen(stem);
    return strncmp(key, stem, length) == 0 && !strchr(key + length, '.');
}

void fb_add_data_warnings(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_table *manifest = &results->store.manifest;
    fb_text_table table = {results->arena, "warnings", "Warnings about the data", .key_columns = 1};
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Warning", FB_TEXT_TABLE_PROSE);
    for (size_t i = 0; i < results->datasets.count; i++) {
        const char *dataset = results->datasets.items[i];
        const char *stem = fb_words(results->arena, "data.%s.warning_", dataset);
        for (size_t row = 0; row < manifest->rows; row++) {
            if (!warns_of(fb_table_text(manifest, row, "key"), stem))
                continue;
            fb_text_table_add(&table, dataset);
            fb_text_table_add(&table, fb_table_text(manifest, row, "value"));
        }
    }
    fb_document_add_table(report->document, &table);
}
