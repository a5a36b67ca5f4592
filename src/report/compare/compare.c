#include "report/compare/compare.h"

#include "core/file.h"
#include "report/compare/comparison.h"
#include "report/compare/gate.h"
#include "report/render/escape.h"
#include "report/stats/summary.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const fb_compare_options *options;
    fb_arena arena;
    fb_results *folders; /* those of the options, then the baseline's if there is one */
    size_t open_count;
    fb_matching *same_work; /* each folder after the first, against the first */
    fb_comparison comparison;
    fb_strings failures;
} job;

static fb_status open_folder(job *work, const char *folder, fb_error *error)
{
    fb_results *results = &work->folders[work->open_count++];
    FB_TRY(fb_results_open(results, &work->arena, folder, error));
    if (results->study != work->folders[0].study)
        return FB_FAIL(error, FB_FAILED,
                       "nothing can be matched: %s holds the %s study, and %s the %s study", folder,
                       results->study, work->folders[0].store.folder, work->folders[0].study);
    return FB_OK;
}

static fb_status open_folders(job *work, fb_error *error)
{
    const fb_compare_options *options = work->options;
    if (access(fb_words(&work->arena, "%s/" FB_RUNS_FILE, options->out), F_OK) == 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s is a result folder, whose report would be replaced; give --out another",
                       options->out);
    work->folders = fb_arena_zero(&work->arena, options->folder_count + 1, sizeof *work->folders);
    work->same_work = fb_arena_zero(&work->arena, options->folder_count, sizeof *work->same_work);
    if (!work->folders || !work->same_work)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < options->folder_count; i++)
        FB_TRY(open_folder(work, options->folders[i], error));
    if (options->baseline_folder)
        FB_TRY(open_folder(work, options->baseline_folder, error));
    for (size_t i = 1; i < options->folder_count; i++)
        work->same_work[i - 1] = fb_match_cells(&work->folders[i], &work->folders[0]);
    return FB_OK;
}

static void name_reference(fb_comparison *comparison, const fb_results *reference, const char *name)
{
    comparison->reference = name;
    fb_strings_add(comparison->arena, &comparison->notes,
                   fb_words(comparison->arena, "The reference, %s, ran on %s.", name,
                            fb_results_machine(reference)));
}

static fb_status set_against_baseline(job *work, fb_error *error)
{
    const fb_compare_options *options = work->options;
    const fb_results *reference = &work->folders[options->folder_count];
    const char *variant;
    FB_TRY(fb_find_variant(reference, options->baseline_method, &variant, error));
    if (!*variant)
        return FB_FAIL(error, FB_INVALID, "%s has no ok cell of %s to use as the baseline",
                       options->baseline_folder, options->baseline_method);
    fb_matching *matchings = fb_arena_alloc(&work->arena, options->folder_count, sizeof *matchings);
    if (!matchings)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < options->folder_count; i++)
        matchings[i] = fb_match_baseline(&work->folders[i], reference, variant);
    work->comparison.matchings = matchings;
    work->comparison.folder_count = options->folder_count;
    name_reference(&work->comparison, reference,
                   fb_words(&work->arena, "%s in %s", variant, options->baseline_folder));
    if (*fb_baseline_footnote(reference, variant))
        fb_strings_add(&work->arena, &work->comparison.notes,
                       fb_baseline_footnote(reference, variant));
    return FB_OK;
}

static fb_status estimate(job *work, fb_error *error)
{
    work->comparison = (fb_comparison){.arena = &work->arena,
                                       .matchings = work->same_work,
                                       .folder_count = work->options->folder_count - 1};
    if (work->options->baseline_folder)
        FB_TRY(set_against_baseline(work, error));
    else
        name_reference(&work->comparison, &work->folders[0], work->options->folders[0]);
    fb_comparison_estimate(&work->comparison);
    return FB_OK;
}

static fb_text_table machine_table(job *work)
{
    static const struct {
        const char *heading, *key;
    } facts[] = {{"CPU", "machine.cpu"},
                 {"Threads", "machine.threads"},
                 {"GPU", "machine.gpu"},
                 {"Commit", "build.commit"},
                 {"Build", "build.type"}};
    fb_text_table table = {&work->arena, "machines", "Machines and builds", .key_columns = 1};
    fb_text_table_add_column(&table, "Folder", FB_TEXT_TABLE_NAME);
    for (size_t fact = 0; fact < FB_COUNT(facts); fact++)
        fb_text_table_add_column(&table, facts[fact].heading, FB_TEXT_TABLE_PROSE);
    fb_strings listed = {0};
    for (size_t i = 0; i < work->open_count; i++) {
        const fb_results *results = &work->folders[i];
        if (fb_strings_find(&listed, results->store.folder) < listed.count)
            continue;
        fb_strings_add(&work->arena, &listed, results->store.folder);
        fb_text_table_add(&table, results->store.folder);
        for (size_t fact = 0; fact < FB_COUNT(facts); fact++) {
            const char *value = fb_results_fact(results, "%s", facts[fact].key);
            fb_text_table_add(&table, *value ? value : "–");
        }
        const fb_strings warnings = fb_results_warnings(results);
        for (size_t warning = 0; warning < warnings.count; warning++)
            fb_text_table_note(&table, fb_words(&work->arena, "Warning from %s: %s.",
                                                results->store.folder, warnings.items[warning]));
    }
    return table;
}

static void add_leftovers(const fb_matching *matching, bool regressions_only, fb_text_table *table)
{
    for (size_t i = 0; i < matching->leftover_count; i++) {
        const fb_leftover *left = &matching->leftovers[i];
        if (regressions_only && !left->regression)
            continue;
        fb_text_table_add(table, left->dataset);
        fb_text_table_add(table, left->variant);
        fb_text_table_add(table, matching->subject->store.folder);
        fb_text_table_add_value(table, (double)left->cells);
        fb_text_table_add(table, left->reason);
    }
}

static fb_text_table unmatched_table(job *work)
{
    static const fb_text_table_column columns[] = {{"Data set", FB_TEXT_TABLE_NAME},
                                                   {"Method", FB_TEXT_TABLE_NAME},
                                                   {"Comparing", FB_TEXT_TABLE_NAME},
                                                   {"Cells", FB_TEXT_TABLE_NUMBER},
                                                   {"Reason", FB_TEXT_TABLE_PROSE}};
    fb_text_table table = {&work->arena, "unmatched", "Cells that could not be matched",
                           .key_columns = 2};
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    for (size_t i = 0; i < work->comparison.folder_count; i++)
        add_leftovers(&work->comparison.matchings[i], false, &table);
    for (size_t i = 0; work->options->baseline_folder && i + 1 < work->options->folder_count; i++)
        add_leftovers(&work->same_work[i], true, &table);
    return table;
}

static void show(fb_document *document, const char *heading, const fb_text_table *table,
                 fb_text *out)
{
    fb_document_add_part(document, heading, table);
    if (fb_text_table_rows(table))
        fb_text_table_terminal(table, out);
}

static void compose(job *work, fb_document *document, fb_text *out)
{
    const fb_comparison *comparison = &work->comparison;
    const fb_text_table machines = machine_table(work),
                        speedups = fb_comparison_table(comparison, NULL);
    const fb_text_table unmatched = unmatched_table(work);
    fb_text_table verdicts = {.arena = &work->arena, .name = "gate", .title = "Verdicts"};
    if (work->options->gate)
        fb_gate(work->same_work, work->options->folder_count - 1, work->options->margin, &verdicts,
                &work->failures);
    show(document, "Machines", &machines, out);
    show(document, "Speed-ups", &speedups, out);
    show(document, "Not matched", &unmatched, out);
    show(document, "The gate", &verdicts, out);
    for (size_t i = 0; i < comparison->datasets.count; i++) {
        const char *dataset = comparison->datasets.items[i];
        const fb_text_table detail = fb_comparison_table(comparison, dataset);
        fb_document_add_heading(document, dataset);
        fb_comparison_figures(comparison, dataset, document);
        fb_document_add_table(document, &detail);
    }
}

static const char *conclusion(job *work)
{
    size_t pairs = 0;
    for (size_t i = 0; i < work->comparison.folder_count; i++)
        pairs += work->comparison.matchings[i].pair_count;
    const char *matched =
        pairs ? fb_words(&work->arena, "%s matched.", fb_words_count(&work->arena, pairs, "cell"))
              : "Nothing matched.";
    if (!work->options->gate)
        return matched;
    return fb_words(&work->arena, "%s The gate %s.", matched,
                    work->failures.count ? "fails" : "passes");
}

static fb_status write_comparison(job *work, fb_report_text *text, fb_error *error)
{
    const char *out = work->options->out;
    fb_document document = {.arena = &work->arena, .title = "forestbench comparison"};
    compose(work, &document, &text->summary);
    document.subtitle = conclusion(work);
    FB_TRY(fb_make_directories(out, error));
    const fb_text_table numbers = fb_comparison_numbers(&work->comparison);
    FB_TRY(fb_text_table_save_csv(&numbers, out, error));
    FB_TRY(fb_document_write(&document, out, !work->options->no_figures, &text->notes, error));
    fb_text_printf(&text->summary, "%s\n", document.subtitle);
    fb_document_list_files(&document, out, "comparison.csv", &text->summary);
    for (size_t i = 0; i < work->failures.count; i++) {
        fb_escape_terminal(&text->notes, work->failures.items[i]);
        fb_text_add(&text->notes, "\n");
    }
    return work->arena.failed || text->summary.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_compare(const fb_compare_options *options, fb_report_text *text, size_t *failures,
                     fb_error *error)
{
    job work = {.options = options};
    fb_status status = open_folders(&work, error);
    if (status == FB_OK)
        status = estimate(&work, error);
    if (status == FB_OK)
        status = write_comparison(&work, text, error);
    *failures = work.failures.count;
    for (size_t i = 0; i < work.open_count; i++)
        fb_results_close(&work.folders[i]);
    fb_arena_free(&work.arena);
    return status;
}
