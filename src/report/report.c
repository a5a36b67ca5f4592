#include "report/report.h"

#include "report/claims/claims.h"
#include "report/sections/figures.h"
#include "report/sections/tables.h"
#include "report/stats/summary.h"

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

static fb_status compose(const fb_results *results, const fb_text_table *overview,
                         fb_document *document, fb_error *error)
{
    const char *title = fb_results_fact(results, "experiment.title");
    *document = (fb_document){.arena = results->arena,
                              .title = *title ? title : "forestbench report",
                              .subtitle = describe_run(results)};
    fb_text_table claims;
    FB_TRY(fb_claims_table(results, &claims, error));
    fb_document_add_part(document, "Published claims", &claims);
    fb_document_add_part(document, "Overview", overview);
    const fb_text_table trouble = fb_trouble_table(results);
    fb_document_add_part(document, "Failures and skipped cells", &trouble);
    fb_palette palette = fb_palette_make(results->arena, &results->methods);
    for (size_t i = 0; i < results->datasets.count; i++) {
        const char *dataset = results->datasets.items[i];
        fb_document_add_heading(document, fb_dataset_title(results, dataset));
        fb_add_dataset_figures(results, dataset, &palette, document);
        fb_add_dataset_tables(results, dataset, document);
    }
    const fb_text_table provenance = fb_provenance_table(results);
    fb_document_add_part(document, "Provenance", &provenance);
    return FB_OK;
}

static fb_status write_report(fb_results *results, const char *folder,
                              const fb_report_options *options, fb_report_text *text,
                              fb_error *error)
{
    FB_TRY(fb_summarise(results, options->baseline, error));
    if (!*results->baseline && results->speedup_count)
        fb_text_add(&text->notes, "the baseline method has no ok cell, so there are no speed-ups "
                                  "over it; `forestbench report --baseline` chooses another\n");
    fb_text_table summary = {.arena = results->arena, .name = "summary"};
    fb_summary_table(results, &summary);
    FB_TRY(fb_text_table_save_csv(&summary, folder, error));

    const fb_text_table overview = fb_overview_table(results);
    fb_document document;
    FB_TRY(compose(results, &overview, &document, error));
    const size_t noted = text->notes.length;
    FB_TRY(fb_document_write(&document, folder, !options->no_figures, &text->notes, error));
    if (text->notes.length > noted)
        fb_text_printf(&text->notes,
                       "the tables are written, and `forestbench report %s` draws the figures "
                       "later\n",
                       folder);

    fb_text_table_terminal(&overview, &text->summary);
    fb_document_list_files(&document, folder, "summary.csv", &text->summary);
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
