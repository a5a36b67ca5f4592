#include "report/report.h"

#include "report/results/gather.h"
#include "report/results/summary.h"
#include "report/sections/sections.h"

static const char *describe_run(const fb_results *results)
{
    size_t cells[FB_STATUS_COUNT] = {0};
    for (size_t i = 0; i < results->group_count; i++) {
        for (size_t status = 0; status < FB_STATUS_COUNT; status++)
            cells[status] += results->groups[i].cells[status];
    }
    fb_arena *arena = results->arena;
    const char *counts = fb_words_join(arena, fb_words(arena, "%zu ok", cells[0]), ", ",
                                       fb_describe_trouble(arena, cells));
    fb_text text = {0};
    fb_text_printf(&text, "The %s study on %s, started %s. Cells: %s.", results->study,
                   fb_results_machine(results), fb_results_fact(results, "started"), counts);
    const fb_strings warnings = fb_results_warnings(results);
    for (size_t i = 0; i < warnings.count; i++)
        fb_text_printf(&text, " Warning: %s.", warnings.items[i]);
    return fb_words_keep(arena, &text);
}

static fb_status compose(const fb_results *results, fb_document *document, fb_text *terminal,
                         fb_error *error)
{
    const char *title = fb_results_fact(results, "experiment.title");
    document->title = *title ? title : "forestbench report";
    document->subtitle = describe_run(results);
    fb_confusion *confusions;
    FB_TRY(fb_confusions_read(results, &confusions, error));
    fb_report report = {results, confusions,
                        .palette = fb_palette_make(results->arena, &results->methods),
                        .document = document, .terminal = terminal};
    if (*results->score)
        report.slice_count = fb_slices(results, &report.slices);
    fb_add_sections(&report);
    return FB_OK;
}

static fb_status write_report(fb_results *results, const char *folder,
                              const fb_report_options *options, fb_report_text *text,
                              fb_error *error)
{
    fb_document document = {.arena = results->arena};
    FB_TRY(fb_choose_look(results, &options->look, &document.look, error));
    FB_TRY(fb_summarise(results, options->baseline, options->measure, error));
    if (!*results->baseline && results->speedup_count)
        fb_text_add(&text->notes, "the baseline method has no ok cell, so there are no speed-ups "
                                  "over it; `forestbench report --baseline` chooses another\n");
    if (options->measure) {
        const fb_shown_measure score = fb_shown_measure_find(results, results->score);
        if (!fb_shown_measure_exists(results, &score, NULL))
            fb_text_printf(&text->notes, "%s has no values of %s; run its config again\n", folder,
                           results->score);
    }
    FB_TRY(compose(results, &document, &text->summary, error));
    const size_t noted = text->notes.length;
    FB_TRY(fb_document_write(&document, folder, !options->no_figures, &text->notes, error));
    if (text->notes.length > noted)
        fb_text_printf(&text->notes,
                       "the tables are written, and `forestbench report %s` draws the figures "
                       "later\n",
                       folder);

    fb_document_list_files(&document, folder, &text->summary);
    return text->summary.failed || results->arena->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_report_write(const char *folder, const fb_report_options *options,
                          fb_report_text *text, fb_error *error)
{
    static const fb_report_options defaults = {0};
    fb_arena arena = {0};
    fb_results results;
    fb_status status = fb_results_open(&results, &arena, folder, error);
    if (status == FB_OK)
        status = write_report(&results, folder, options ? options : &defaults, text, error);
    fb_results_close(&results);
    fb_arena_free(&arena);
    return status;
}
