/* Where the time and the memory of a data set went. */
#include "report/sections/common.h"

#include <math.h>

static const char *peak_memory(const fb_results *results, const fb_group *group, const char *column)
{
    double peak = 0;
    for (size_t i = 0; i < group->row_count; i++)
        peak = fmax(peak, fb_results_number(results, group->rows[i], column));
    return peak > 0 ? fb_words_number(results->arena, peak / (1 << 20)) : "";
}

void fb_add_resources(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Method", FB_TEXT_TABLE_NAME},       {"Ran on", FB_TEXT_TABLE_PROSE},
        {"Host (MiB)", FB_TEXT_TABLE_NUMBER}, {"GPU (MiB)", FB_TEXT_TABLE_NUMBER},
        {"Kernel path", FB_TEXT_TABLE_PROSE}, {"Phases (s)", FB_TEXT_TABLE_PROSE},
    };
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    const fb_shown_measure energy = fb_shown_measure_find(results, "energy_j");
    const bool metered = energy.column && fb_shown_measure_exists(results, &energy, grid);
    fb_text_table table = fb_dataset_table(report, "resources", "Memory, kernels and phases");
    table.key_columns = 1;
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    fb_text_table_note(&table, "At the largest point where each method ran: the peak memory of any "
                               "round, and the kernels and phases of the first.");
    if (metered)
        fb_text_table_add_column(&table, energy.heading, FB_TEXT_TABLE_NUMBER);
    for (size_t i = 0; i < grid->variant_count; i++) {
        const fb_group *group = NULL;
        for (size_t place = grid->place_count; place-- > 0 && fb_why_absent(group);)
            group = fb_grid_group(grid, place, grid->variants[i]);
        if (!group || group->row_count == 0)
            continue;
        fb_text_table_add(&table, group->variant);
        fb_text_table_add(&table, group->device);
        fb_text_table_add(&table, peak_memory(results, group, "peak_host_bytes"));
        fb_text_table_add(&table, peak_memory(results, group, "peak_gpu_bytes"));
        fb_text_table_add(&table, fb_results_text(results, group->rows[0], "kernel_path"));
        fb_text_table_add(&table, fb_results_text(results, group->rows[0], "phases"));
        if (metered)
            fb_add_measure_cell(results, &energy, group, &table);
    }
    fb_document_add_table(report->document, &table);
}
