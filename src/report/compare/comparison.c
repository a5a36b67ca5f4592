#include "report/compare/comparison.h"

#include "report/results/marks.h"
#include "report/results/places.h"
#include "report/results/shown_measure.h"
#include "report/results/tally.h"
#include "report/stats/distributions.h"

#include <math.h>
#include <string.h>

/* Those of either side. A pooled speed-up has those of each of its points. */
static unsigned find_caveats(const fb_matching *matching, size_t first, size_t end)
{
    unsigned caveats = 0;
    for (size_t from = first, to; from < end; from = to) {
        const fb_pair *pair = &matching->pairs[from];
        to = fb_end_of_group(matching, from);
        const fb_group *theirs = fb_results_group(matching->reference, pair->reference_row);
        caveats |= fb_group_caveats(pair->group, to - from, true) |
                   fb_group_caveats(theirs, theirs->row_count, true);
    }
    return caveats;
}

static void add_contrast(fb_comparison *comparison, size_t folder, size_t first, size_t end,
                         const fb_group *place, double *scratch)
{
    const fb_matching *matching = &comparison->matchings[folder];
    const fb_pair *pair = &matching->pairs[first];
    fb_contrast contrast = {folder,
                            pair->dataset,
                            pair->variant,
                            place,
                            .device = pair->group->device,
                            .caveats = find_caveats(matching, first, end),
                            .ratios =
                                fb_arena_alloc(comparison->arena, matching->subject->measure_count,
                                               sizeof(fb_estimate))};
    if (!contrast.ratios)
        return;
    for (size_t i = 0; i < matching->subject->measure_count; i++) {
        const fb_measure *measure = &matching->subject->view->measures[i];
        const size_t count = measure->quantity == FB_SECONDS
                                 ? fb_time_ratios(matching, first, end, measure->column, scratch)
                                 : 0;
        contrast.ratios[i] = fb_estimate_ratio(scratch, count);
    }
    fb_strings_include(comparison->arena, &comparison->datasets, pair->dataset);
    if (fb_arena_reserve(comparison->arena, &comparison->contrasts, &comparison->capacity,
                         comparison->count + 1, sizeof contrast))
        comparison->contrasts[comparison->count++] = contrast;
}

/* The points are chosen, not drawn, so how a speed-up differs between them is no uncertainty. The
 * interval over all of them takes only the scatter among each one's rounds. */
static void pool_interval(fb_contrast *pooled, const fb_contrast *end, size_t measure)
{
    double squares = 0;
    size_t freedom = 0;
    for (const fb_contrast *point = pooled + 1; point < end; point++) {
        const fb_estimate *own = &point->ratios[measure];
        if (own->count > 1) {
            squares += pow(log(own->sd), 2) * (double)(own->count - 1);
            freedom += own->count - 1;
        }
    }
    fb_estimate *ratio = &pooled->ratios[measure];
    const double error = freedom ? sqrt(squares / (double)freedom / (double)ratio->count) : NAN;
    const double reach = exp(fb_student_quantile(0.025, freedom) * error);
    ratio->low = ratio->mean / reach;
    ratio->high = ratio->mean * reach;
}

static void estimate_folder(fb_comparison *comparison, size_t folder)
{
    const fb_matching *matching = &comparison->matchings[folder];
    const fb_pair *pairs = matching->pairs;
    double *scratch = fb_arena_alloc(comparison->arena, matching->pair_count, sizeof *scratch);
    for (size_t first = 0, end; scratch && first < matching->pair_count; first = end) {
        end = fb_end_of_method(matching, first);
        const size_t pooled = comparison->count;
        add_contrast(comparison, folder, first, end, NULL, scratch);
        if (matching->subject->axis_count == 0)
            continue;
        for (size_t from = first, to; from < end; from = to) {
            to = fb_end_of_group(matching, from);
            add_contrast(comparison, folder, from, to, pairs[from].group, scratch);
        }
        for (size_t i = 0; pooled < comparison->count && i < matching->subject->measure_count; i++)
            pool_interval(comparison->contrasts + pooled, comparison->contrasts + comparison->count,
                          i);
    }
}

static void line_up(fb_comparison *comparison)
{
    const fb_results *study = comparison->matchings[0].subject;
    fb_tally rows = {.arena = comparison->arena};
    for (size_t i = 0; i < comparison->count; i++) {
        fb_contrast *contrast = &comparison->contrasts[i];
        contrast->row =
            fb_tally_add(&rows, i, "%s\n%s\n%s", contrast->dataset, contrast->variant,
                         contrast->group ? fb_group_place(study, contrast->group) : "\n");
    }
    fb_tally_finish(&rows);
    comparison->cells = fb_arena_zero(comparison->arena, rows.count * comparison->folder_count,
                                      sizeof(const fb_contrast *));
    if (comparison->arena->failed)
        return;
    comparison->row_count = rows.count;
    for (size_t i = comparison->count; i-- > 0;) {
        const fb_contrast *contrast = &comparison->contrasts[i];
        comparison->cells[contrast->row * comparison->folder_count + contrast->folder] = contrast;
    }
}

void fb_comparison_estimate(fb_comparison *comparison)
{
    for (size_t folder = 0; folder < comparison->folder_count; folder++)
        estimate_folder(comparison, folder);
    line_up(comparison);
}

static void add_numbers_row(const fb_comparison *comparison, const fb_contrast *contrast,
                            size_t measure, fb_text_table *table)
{
    const fb_matching *matching = &comparison->matchings[contrast->folder];
    const fb_results *subject = matching->subject;
    const fb_estimate *ratio = &contrast->ratios[measure];
    fb_text_table_add(table, subject->store.folder);
    fb_text_table_add(table, contrast->device);
    fb_text_table_add(table, contrast->dataset);
    fb_text_table_add(table, contrast->variant);
    for (size_t axis = 0; axis < subject->axis_count; axis++)
        fb_text_table_add(table, contrast->group ? contrast->group->axes[axis] : "all");
    fb_text_table_add(table, subject->view->measures[measure].column);
    fb_text_table_add_value(table, ratio->mean);
    fb_text_table_add_value(table, ratio->low);
    fb_text_table_add_value(table, ratio->high);
    fb_text_table_add_value(table, (double)ratio->count);
    fb_text_table_add(table, comparison->reference);
    fb_text_table_add(table, fb_results_machine(matching->reference));
}

fb_text_table fb_comparison_numbers(const fb_comparison *comparison)
{
    const fb_results *study = comparison->matchings[0].subject;
    fb_text_table table = {.arena = comparison->arena, .name = "comparison"};
    fb_text_table_add_named_columns(&table, "", "folder device dataset method");
    for (size_t axis = 0; axis < study->axis_count; axis++)
        fb_text_table_add_named_columns(&table, "", study->view->axes[axis].column);
    fb_text_table_add_named_columns(
        &table, "",
        "time speedup speedup_ci_low speedup_ci_high pairs reference reference_machine");
    for (size_t i = 0; i < comparison->count; i++) {
        for (size_t measure = 0; measure < study->measure_count; measure++) {
            if (comparison->contrasts[i].ratios[measure].count)
                add_numbers_row(comparison, &comparison->contrasts[i], measure, &table);
        }
    }
    return table;
}

static bool is_timed(const fb_comparison *comparison, size_t measure)
{
    for (size_t i = 0; i < comparison->count; i++) {
        if (comparison->contrasts[i].ratios[measure].count)
            return true;
    }
    return false;
}

static void add_table_row(const fb_comparison *comparison, const fb_contrast *row,
                          const bool *shown, fb_text_table *table)
{
    const fb_results *study = comparison->matchings[0].subject;
    if (!row->group)
        fb_text_table_add(table, row->dataset);
    fb_text_table_add(table, row->variant);
    if (row->group)
        fb_add_place_cells(study, row->group, table);
    for (size_t measure = 0; measure < study->measure_count; measure++) {
        for (size_t folder = 0; shown[measure] && folder < comparison->folder_count; folder++) {
            const fb_contrast *own =
                comparison->cells[row->row * comparison->folder_count + folder];
            const char *text =
                own ? fb_marked(table->arena, fb_ratio_text(table->arena, &own->ratios[measure]),
                                own->caveats, &table->notes)
                    : "";
            fb_text_table_add(table, *text ? text : "–");
        }
    }
}

static fb_text_table start_table(const fb_comparison *comparison, const char *dataset)
{
    fb_arena *arena = comparison->arena;
    const fb_results *study = comparison->matchings[0].subject;
    fb_text_table table = {.arena = arena,
                           .name = "speedups",
                           .title =
                               fb_words(arena, "Speed-up over %s", comparison->reference_name)};
    if (dataset) {
        table.name = fb_words(arena, "speedups-%s", fb_words_file_name(arena, dataset));
        table.title = fb_words(arena, "%s: %s", dataset, table.title);
    } else {
        fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    }
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    if (dataset)
        fb_add_place_columns(study, &table);
    table.key_columns = table.column_count;
    fb_text_table_note(&table,
                       "Above 1 is faster: the geometric mean over the matched cells, and its "
                       "95% interval.");
    for (size_t i = 0; i < comparison->notes.count; i++)
        fb_text_table_note(&table, comparison->notes.items[i]);
    return table;
}

fb_text_table fb_comparison_table(const fb_comparison *comparison, const char *dataset)
{
    const fb_results *study = comparison->matchings[0].subject;
    fb_text_table table = start_table(comparison, dataset);
    bool shown[FB_MAX_MEASURES] = {0};
    for (size_t measure = 0; measure < study->measure_count; measure++) {
        const fb_measure *spec = &study->view->measures[measure];
        shown[measure] = (spec->gated || dataset) && is_timed(comparison, measure);
        for (size_t folder = 0; shown[measure] && folder < comparison->folder_count; folder++)
            fb_text_table_add_column(
                &table, fb_words(table.arena, "%s, %s", spec->label, comparison->names[folder]),
                FB_TEXT_TABLE_NUMBER);
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        const fb_contrast *const *row = comparison->cells + i * comparison->folder_count;
        while (!*row)
            row++;
        if (dataset ? (*row)->group && strcmp((*row)->dataset, dataset) == 0 : !(*row)->group)
            add_table_row(comparison, *row, shown, &table);
    }
    return table;
}
