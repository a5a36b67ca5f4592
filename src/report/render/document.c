#include "report/render/document.h"

#include "core/file.h"
#include "report/render/embedded.h"
#include "report/render/gnuplot.h"

#include <string.h>
#include <unistd.h>

static void add_item(fb_document *document, fb_item item)
{
    if (fb_arena_reserve(document->arena, &document->items, &document->capacity,
                         document->count + 1, sizeof item))
        document->items[document->count++] = item;
}

void fb_document_add_heading(fb_document *document, const char *heading)
{
    add_item(document, (fb_item){.heading = heading});
}

void fb_document_add_table(fb_document *document, const fb_text_table *table)
{
    fb_text_table *copy = fb_arena_alloc(document->arena, 1, sizeof *copy);
    if (copy)
        add_item(document, (fb_item){.table = memcpy(copy, table, sizeof *copy)});
}

void fb_document_add_part(fb_document *document, const char *heading, const fb_text_table *table)
{
    if (fb_text_table_rows(table))
        fb_document_add_heading(document, heading);
    fb_document_add_table(document, table);
}

void fb_document_add_chart(fb_document *document, const fb_chart *chart)
{
    fb_chart *copy = fb_arena_alloc(document->arena, 1, sizeof *copy);
    if (copy)
        add_item(document, (fb_item){.chart = memcpy(copy, chart, sizeof *copy)});
}

/* Writes `text` to STEM.ENDING, and frees it. */
static fb_status save(fb_arena *arena, const char *stem, const char *ending, fb_text *text,
                      fb_error *error)
{
    const char *path = fb_words(arena, "%s.%s", stem, ending);
    const fb_status status = text->failed || arena->failed
                                 ? FB_OUT_OF_MEMORY(error)
                                 : fb_file_write(path, text->data, text->length, error);
    fb_text_free(text);
    return status;
}

static void remove_files(fb_arena *arena, const char *stem, const char *endings)
{
    const fb_strings list = fb_strings_split(arena, endings, " ");
    for (size_t i = 0; i < list.count && !arena->failed; i++)
        unlink(fb_words(arena, "%s.%s", stem, list.items[i]));
}

fb_status fb_text_table_save_csv(const fb_text_table *table, const char *folder, fb_error *error)
{
    fb_text text = {0};
    fb_text_table_csv(table, &text);
    return save(table->arena, fb_words(table->arena, "%s/%s", folder, table->name), "csv", &text,
                error);
}

static fb_status save_table(const fb_text_table *table, const char *folder, fb_error *error)
{
    const char *stem = fb_words(table->arena, "%s/%s", folder, table->name);
    if (fb_text_table_rows(table) == 0) {
        remove_files(table->arena, stem, "csv md tex");
        return FB_OK;
    }
    FB_TRY(fb_text_table_save_csv(table, folder, error));
    fb_text text = {0};
    fb_text_table_markdown(table, &text);
    FB_TRY(save(table->arena, stem, "md", &text, error));
    fb_text_table_latex(table, &text);
    return save(table->arena, stem, "tex", &text, error);
}

/* Old pictures go first, so that none outlives the numbers that it showed. */
static fb_status save_chart(fb_chart *chart, const char *folder, fb_error *error)
{
    const char *stem = fb_words(chart->arena, "%s/%s", folder, chart->name);
    remove_files(chart->arena, stem, "svg png pdf gp dat");
    if (chart->panel_count == 0)
        return FB_OK;
    fb_text script = {0}, data = {0};
    fb_chart_write(chart, &script, &data);
    const fb_status status = save(chart->arena, stem, "gp", &script, error);
    if (status == FB_OK)
        return save(chart->arena, stem, "dat", &data, error);
    fb_text_free(&data);
    return status;
}

static fb_status save_scripts(fb_arena *arena, const char *folder, fb_error *error)
{
    for (const fb_embedded *script = fb_plot_scripts; script->name; script++)
        FB_TRY(fb_file_write(fb_words(arena, "%s/%s", folder, script->name), script->text,
                             strlen(script->text), error));
    return FB_OK;
}

static void draw_charts(fb_document *document, const char *plots, fb_text *notes)
{
    for (size_t i = 0; i < document->count; i++) {
        const fb_chart *chart = document->items[i].chart;
        if (!chart || chart->panel_count == 0)
            continue;
        fb_error error;
        const fb_status status =
            fb_gnuplot_run(plots, fb_words(document->arena, "%s.gp", chart->name), &error);
        document->figures_drawn += status == FB_OK;
        if (status == FB_OK)
            continue;
        fb_text_printf(notes, "%s\n", error.message);
        remove_files(document->arena, fb_words(document->arena, "%s/%s", plots, chart->name),
                     "svg png pdf");
        if (status == FB_UNAVAILABLE)
            return;
    }
}

fb_status fb_document_write(fb_document *document, const char *folder, bool draw, fb_text *notes,
                            fb_error *error)
{
    fb_arena *arena = document->arena;
    const char *tables = fb_words(arena, "%s/tables", folder);
    const char *plots = fb_words(arena, "%s/plots", folder);
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    FB_TRY(fb_make_directories(tables, error));
    FB_TRY(fb_make_directories(plots, error));
    FB_TRY(save_scripts(arena, plots, error));
    for (size_t i = 0; i < document->count; i++) {
        if (document->items[i].table)
            FB_TRY(save_table(document->items[i].table, tables, error));
        if (document->items[i].chart)
            FB_TRY(save_chart(document->items[i].chart, plots, error));
    }
    if (draw)
        draw_charts(document, plots, notes);
    fb_text page = {0};
    fb_document_html(document, plots, &page);
    return save(arena, fb_words(arena, "%s/report", folder), "html", &page, error);
}

void fb_document_list_files(const fb_document *document, const char *folder, const char *numbers,
                            fb_text *out)
{
    fb_text_printf(out, "Report:  %s/report.html\n", folder);
    fb_text_printf(out, "Tables:  %s/%s, %s/tables/\n", folder, numbers, folder);
    if (document->figures_drawn)
        fb_text_printf(out, "Figures: %s/plots/ (%zu, as SVG, PNG and PDF)\n", folder,
                       document->figures_drawn);
}

void fb_report_text_free(fb_report_text *text)
{
    fb_text_free(&text->summary);
    fb_text_free(&text->notes);
}
