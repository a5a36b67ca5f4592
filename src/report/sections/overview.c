/* A row for each data set and variant, at the largest point where it ran. */
#include "report/sections/common.h"

#include <string.h>

static bool is_drawn(const fb_presentation *view, const char *column)
{
    for (const fb_figure *figure = view->figures;
         figure < view->figures + FB_MAX_FIGURES && figure->name; figure++) {
        for (size_t i = 0; i < FB_MAX_PANELS && figure->panels[i].x; i++) {
            if (strcmp(figure->panels[i].x, column) == 0 ||
                strcmp(figure->panels[i].y, column) == 0)
                return true;
        }
    }
    return false;
}

/* The shown score, and whatever else the study draws or gates. */
static fb_measure_list list_headlines(const fb_results *results)
{
    const fb_measure_list all = fb_main_measures(results);
    fb_measure_list list = {0};
    for (const fb_shown_measure *shown = all.items; shown < all.items + all.count; shown++) {
        const fb_measure *measure = shown->speedup ? NULL : &results->view->measures[shown->index];
        bool wanted = (measure && measure->gated) || is_drawn(results->view, shown->column);
        if (measure && measure->tested)
            wanted = strcmp(shown->column, results->score) == 0;
        if (wanted && fb_shown_measure_exists(results, shown, NULL))
            list.items[list.count++] = *shown;
    }
    return list;
}

static void add_row(const fb_results *results, const fb_group_grid *grid, size_t variant,
                    const fb_measure_list *measures, fb_text_table *table)
{
    const fb_group *largest = NULL;
    size_t cells[FB_STATUS_COUNT] = {0};
    for (size_t place = 0; place < grid->place_count; place++) {
        const fb_group *group = fb_grid_group(grid, place, variant);
        for (size_t status = 0; group && status < FB_STATUS_COUNT; status++)
            cells[status] += group->cells[status];
        if (group && group->row_count)
            largest = group;
    }
    fb_text_table_add(table, grid->dataset);
    fb_text_table_add(table, results->variants.items[variant]);
    fb_add_place_cells(results, largest, table);
    for (size_t i = 0; i < measures->count; i++)
        fb_text_table_add(table, largest ? fb_shown_measure_marked(results, &measures->items[i],
                                                                   largest, &table->notes)
                                         : "");
    const char *fine = cells[0] ? fb_words(results->arena, "%zu ok", cells[0]) : "";
    fb_text_table_add(table, fb_words_join(results->arena, fine, ", ",
                                           fb_describe_trouble(results->arena, cells)));
}

void fb_add_overview(fb_report *report)
{
    const fb_results *results = report->results;
    fb_text_table table = {results->arena, "overview",
                           .title = results->axis_count
                                        ? "Each method at the largest point where it ran"
                                        : "Each method"};
    const fb_measure_list measures = list_headlines(results);
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_add_place_columns(results, &table);
    table.key_columns = 2;
    for (size_t i = 0; i < measures.count; i++) {
        fb_text_table_add_column(&table, measures.items[i].heading, FB_TEXT_TABLE_NUMBER);
        fb_note_measure(results, &measures.items[i], &table);
    }
    fb_text_table_add_column(&table, "Cells", FB_TEXT_TABLE_NAME);
    for (size_t d = 0; d < results->datasets.count; d++) {
        const fb_group_grid *grid = &results->grids[d];
        for (size_t i = 0; i < grid->variant_count; i++)
            add_row(results, grid, grid->variants[i], &measures, &table);
        const char *caveat = fb_results_fact(results, "data.%s.caveat", grid->dataset);
        if (*caveat)
            fb_text_table_note(&table, fb_words(results->arena, "%s: %s", grid->dataset, caveat));
    }
    fb_note_ties(results, NULL, &table.notes);
    fb_document_add_table(report->document, &table);
    fb_text_table_terminal(&table, report->terminal);
}
