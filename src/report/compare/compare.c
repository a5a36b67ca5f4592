#include "report/compare/compare.h"

#include "core/file.h"
#include "report/compare/comparison.h"
#include "report/compare/gate.h"
#include "report/compare/machines.h"
#include "report/render/escape.h"
#include "report/results/gather.h"
#include "report/results/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const fb_compare_options *options;
    fb_arena arena;
    fb_results *folders; /* those of the options, then the baseline's if there is one */
    size_t open_count;
    fb_matching *same_work; /* each folder after the first, against the first */
    fb_comparison comparison;
    fb_gate gate;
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

static const char TITLE[] = "forestbench comparison";

static bool exists(job *work, const char *name)
{
    return access(fb_words(&work->arena, "%s/%s", work->options->out, name), F_OK) == 0;
}

static bool opens_with(job *work, const char *name, const char *text)
{
    char start[512] = {0};
    FILE *file = fopen(fb_words(&work->arena, "%s/%s", work->options->out, name), "re");
    if (!file)
        return false;
    const bool read = fread(start, 1, sizeof start - 1, file) > 0;
    fclose(file);
    return read && strstr(start, text);
}

/* A folder is ours if a comparison wrote it, or if it has nothing that a report would write. */
static fb_status check_out(job *work, fb_error *error)
{
    static const char *const written[] = {"report.html", "comparison.csv", "summary.csv", "tables",
                                          "plots"};
    const char *out = work->options->out;
    if (exists(work, FB_RUNS_FILE))
        return FB_FAIL(error, FB_INVALID,
                       "%s is a result folder, whose report would be replaced; give --out another",
                       out);
    if (opens_with(work, "comparison.csv", "folder,device,dataset,method,") &&
        (!exists(work, "report.html") || opens_with(work, "report.html", TITLE)))
        return FB_OK;
    for (size_t i = 0; i < FB_COUNT(written); i++) {
        if (exists(work, written[i]))
            return FB_FAIL(error, FB_INVALID,
                           "%s holds %s, which no comparison wrote, so nothing is written there; "
                           "give --out another folder",
                           out, written[i]);
    }
    return FB_OK;
}

static fb_status open_folders(job *work, fb_error *error)
{
    const fb_compare_options *options = work->options;
    FB_TRY(check_out(work, error));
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

static void name_reference(fb_comparison *comparison, const fb_results *reference, const char *name,
                           const char *by_machine)
{
    comparison->reference = name;
    comparison->reference_name = by_machine;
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
    const char *name = fb_words(&work->arena, "%s in %s", variant, options->baseline_folder);
    const char *device = fb_variant_device(reference, variant);
    name_reference(&work->comparison, reference, name,
                   *device ? fb_words(&work->arena, "%s on %s", variant, device) : name);
    if (*fb_baseline_footnote(reference, variant))
        fb_strings_add(&work->arena, &work->comparison.notes,
                       fb_baseline_footnote(reference, variant));
    return FB_OK;
}

/* A column under a card's name must not pass off its host's speed as the card's. */
static void note_hosts(fb_comparison *comparison)
{
    fb_strings methods = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const fb_contrast *contrast = &comparison->contrasts[i];
        const fb_results *subject = comparison->matchings[contrast->folder].subject;
        if (!contrast->group && *fb_results_fact(subject, "machine.gpu") &&
            !fb_ran_on_gpu(subject, contrast->device))
            fb_strings_include(comparison->arena, &methods, contrast->variant);
    }
    if (methods.count)
        fb_strings_add(comparison->arena, &comparison->notes,
                       fb_words(comparison->arena,
                                "These ran on a card's host, not on the card: %s.",
                                fb_strings_join(comparison->arena, &methods, ", ")));
}

static fb_status estimate(job *work, fb_error *error)
{
    const fb_compare_options *options = work->options;
    const fb_strings names = fb_machine_names(work->folders, options->folder_count);
    if (work->arena.failed)
        return FB_OUT_OF_MEMORY(error);
    work->comparison = (fb_comparison){&work->arena, work->same_work, options->folder_count - 1,
                                       .names = names.items + !options->baseline_folder};
    if (options->baseline_folder)
        FB_TRY(set_against_baseline(work, error));
    else
        name_reference(&work->comparison, &work->folders[0], options->folders[0], names.items[0]);
    fb_comparison_estimate(&work->comparison);
    note_hosts(&work->comparison);
    const fb_strings differences = fb_machine_differences(work->folders, work->open_count);
    for (size_t i = 0; i < differences.count; i++)
        fb_strings_add(&work->arena, &work->comparison.notes, differences.items[i]);
    return FB_OK;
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

/* `heading` may be NULL. */
static void show(fb_document *document, const char *heading, const fb_text_table *table,
                 fb_text *out)
{
    if (heading)
        fb_document_add_heading(document, heading);
    fb_document_add_table(document, table);
    if (fb_text_table_rows(table))
        fb_text_table_terminal(table, out);
}

static bool has_gate(const fb_compare_options *options)
{
    return !isnan(options->margin) || !isnan(options->points);
}

static void add_gate(job *work, fb_document *document, fb_text *out)
{
    const fb_compare_options *options = work->options;
    work->gate = (fb_gate){&work->arena, work->same_work, .count = options->folder_count - 1};
    fb_text_table times = {&work->arena, "gate", .title = "Verdicts"};
    fb_text_table scores = {&work->arena, "gate_accuracy",
                            .title = "Verdicts on accuracy and recall"};
    if (has_gate(options))
        fb_gate_results(&work->gate);
    if (!isnan(options->margin))
        fb_gate_times(&work->gate, options->margin, &times);
    if (!isnan(options->points))
        fb_gate_scores(&work->gate, options->points, &scores);
    show(document, "The gate", &times, out);
    show(document, NULL, &scores, out);
}

static void compose(job *work, fb_document *document, fb_text *out)
{
    const fb_comparison *comparison = &work->comparison;
    const fb_text_table numbers = fb_comparison_numbers(comparison);
    const fb_text_table machines = fb_machine_table(work->folders, work->open_count);
    const fb_text_table speedups = fb_comparison_table(comparison, NULL);
    const fb_text_table unmatched = unmatched_table(work);
    fb_document_add_numbers(document, &numbers);
    show(document, "Machines", &machines, out);
    show(document, "Speed-ups", &speedups, out);
    fb_comparison_overview(comparison, document);
    show(document, "Not matched", &unmatched, out);
    add_gate(work, document, out);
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
    if (!has_gate(work->options))
        return matched;
    const char *verdict = work->gate.inconclusive.count ? "is inconclusive" : "passes";
    return fb_words(&work->arena, "%s The gate %s.", matched,
                    work->gate.failures.count ? "fails" : verdict);
}

static void add_lines(const fb_strings *lines, fb_text *out)
{
    for (size_t i = 0; i < lines->count; i++) {
        fb_escape_terminal(out, lines->items[i]);
        fb_text_add(out, "\n");
    }
}

static fb_status write_comparison(job *work, fb_report_text *text, fb_error *error)
{
    const char *out = work->options->out;
    fb_document document = {.arena = &work->arena, .title = TITLE};
    FB_TRY(fb_choose_look(work->folders, &work->options->look, &document.look, error));
    compose(work, &document, &text->summary);
    document.subtitle = conclusion(work);
    FB_TRY(fb_document_write(&document, out, !work->options->no_figures, &text->notes, error));
    fb_text_printf(&text->summary, "%s\n", document.subtitle);
    fb_document_list_files(&document, out, &text->summary);
    add_lines(&work->gate.inconclusive, &text->notes);
    add_lines(&work->gate.failures, &text->notes);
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
    *failures =
        work.gate.failures.count + (options->fail_inconclusive ? work.gate.inconclusive.count : 0);
    for (size_t i = 0; i < work.open_count; i++)
        fb_results_close(&work.folders[i]);
    fb_arena_free(&work.arena);
    return status;
}
