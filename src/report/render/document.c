#include "report/render/document.h"

#include "core/file.h"
#include "core/threads.h"
#include "report/render/embedded.h"
#include "report/render/escape.h"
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

static void *keep(fb_document *document, const void *thing, size_t size)
{
    void *copy = fb_arena_alloc(document->arena, 1, size);
    return copy ? memcpy(copy, thing, size) : NULL;
}

void fb_document_add_table(fb_document *document, const fb_text_table *table)
{
    add_item(document, (fb_item){.table = keep(document, table, sizeof *table)});
}

void fb_document_add_numbers(fb_document *document, const fb_text_table *table)
{
    add_item(document, (fb_item){.numbers = keep(document, table, sizeof *table)});
}

void fb_document_add_picture(fb_document *document, const fb_picture *picture)
{
    add_item(document, (fb_item){.picture = keep(document, picture, sizeof *picture)});
}

void fb_document_add_chart(fb_document *document, fb_chart *chart)
{
    const fb_picture picture = fb_chart_picture(chart, &document->look);
    fb_document_add_picture(document, &picture);
}

void fb_document_add_photo(fb_document *document, fb_photo photo)
{
    add_item(document, (fb_item){.photo = photo});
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

static fb_status save_csv(const fb_text_table *table, const char *folder, fb_error *error)
{
    const char *stem = fb_words(table->arena, "%s/%s", folder, table->name);
    if (table->column_count == 0) {
        remove_files(table->arena, stem, "csv");
        return FB_OK;
    }
    fb_text text = {0};
    fb_text_table_csv(table, &text);
    return save(table->arena, stem, "csv", &text, error);
}

static fb_status save_table(const fb_text_table *table, const char *folder, fb_error *error)
{
    const char *stem = fb_words(table->arena, "%s/%s", folder, table->name);
    if (fb_text_table_rows(table) == 0) {
        remove_files(table->arena, stem, "csv md tex");
        return table->always_csv ? save_csv(table, folder, error) : FB_OK;
    }
    FB_TRY(save_csv(table, folder, error));
    fb_text text = {0};
    fb_text_table_markdown(table, &text);
    FB_TRY(save(table->arena, stem, "md", &text, error));
    fb_text_table_latex(table, &text);
    return save(table->arena, stem, "tex", &text, error);
}

/* Old pictures go first, so that none outlives the numbers that it showed. */
static fb_status save_picture(fb_arena *arena, const fb_picture *picture, const char *folder,
                              fb_error *error)
{
    const char *stem = fb_words(arena, "%s/%s", folder, picture->name);
    remove_files(arena, stem, "svg png pdf gp dat caption.txt caption.tex");
    if (!picture->script)
        return FB_OK;
    fb_text text = {0};
    fb_text_add(&text, picture->script);
    FB_TRY(save(arena, stem, "gp", &text, error));
    if (picture->data) {
        fb_text_add(&text, picture->data);
        FB_TRY(save(arena, stem, "dat", &text, error));
    }
    fb_escape_terminal(&text, fb_picture_caption(arena, picture));
    fb_text_add(&text, "\n");
    FB_TRY(save(arena, stem, "caption.txt", &text, error));
    fb_picture_latex(arena, picture, &text);
    return save(arena, stem, "caption.tex", &text, error);
}

static fb_status save_scripts(fb_arena *arena, const char *folder, fb_error *error)
{
    for (const fb_embedded *script = fb_plot_scripts; script->name; script++)
        FB_TRY(fb_file_write(fb_words(arena, "%s/%s", folder, script->name), script->text,
                             strlen(script->text), error));
    return FB_OK;
}

typedef struct {
    const char *folder, *stem, *script;
    fb_status status;
    fb_error error;
} gnuplot_job;

static void run_jobs(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    gnuplot_job *jobs = state;
    for (gnuplot_job *job = jobs + first; job < jobs + end; job++)
        job->status = fb_gnuplot_run(job->folder, job->script, &job->error);
}

static void draw_pictures(fb_document *document, const char *plots, fb_text *notes)
{
    fb_arena *arena = document->arena;
    gnuplot_job *jobs = NULL;
    size_t count = 0, capacity = 0;
    for (size_t i = 0; i < document->count; i++) {
        const fb_picture *picture = document->items[i].picture;
        if (picture && picture->script &&
            fb_arena_reserve(arena, &jobs, &capacity, count + 1, sizeof *jobs))
            jobs[count++] = (gnuplot_job){plots, fb_words(arena, "%s/%s", plots, picture->name),
                                          .script = fb_words(arena, "%s.gp", picture->name)};
    }
    fb_parallel_for((fb_threads){NULL, fb_thread_count(0)}, count, 1, run_jobs, jobs);
    fb_strings told = {0};
    for (size_t i = 0; i < count; i++) {
        document->figures_drawn += jobs[i].status == FB_OK;
        if (jobs[i].status == FB_OK)
            continue;
        fb_strings_include(arena, &told, jobs[i].error.message);
        remove_files(arena, jobs[i].stem, "svg png pdf");
    }
    for (size_t i = 0; i < told.count; i++)
        fb_text_printf(notes, "%s\n", told.items[i]);
}

fb_status fb_document_write(fb_document *document, const char *folder, bool draw, fb_text *notes,
                            fb_error *error)
{
    fb_arena *arena = document->arena;
    const char *tables = fb_words(arena, "%s/tables", folder);
    const char *plots = fb_words(arena, "%s/plots", folder);
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    FB_TRY(fb_make_directories(folder, error));
    for (size_t i = 0; i < document->count; i++) {
        if (document->items[i].numbers)
            FB_TRY(save_csv(document->items[i].numbers, folder, error));
    }
    FB_TRY(fb_make_directories(tables, error));
    FB_TRY(fb_make_directories(plots, error));
    FB_TRY(save_scripts(arena, plots, error));
    for (size_t i = 0; i < document->count; i++) {
        const fb_item *item = &document->items[i];
        if (item->table)
            FB_TRY(save_table(item->table, tables, error));
        if (item->picture)
            FB_TRY(save_picture(arena, item->picture, plots, error));
    }
    if (draw)
        draw_pictures(document, plots, notes);
    fb_text page = {0};
    fb_document_html(document, folder, &page);
    return save(arena, fb_words(arena, "%s/report", folder), "html", &page, error);
}

void fb_document_list_files(const fb_document *document, const char *folder, fb_text *out)
{
    fb_text_printf(out, "Report:  %s/report.html\nTables:  ", folder);
    for (size_t i = 0; i < document->count; i++) {
        const fb_text_table *numbers = document->items[i].numbers;
        if (numbers && numbers->column_count)
            fb_text_printf(out, "%s/%s.csv, ", folder, numbers->name);
    }
    fb_text_printf(out, "%s/tables/\n", folder);
    if (document->figures_drawn)
        fb_text_printf(out, "Figures: %s/plots/ (%zu, as SVG, PNG and PDF)\n", folder,
                       document->figures_drawn);
}

void fb_report_text_free(fb_report_text *text)
{
    fb_text_free(&text->summary);
    fb_text_free(&text->notes);
}
