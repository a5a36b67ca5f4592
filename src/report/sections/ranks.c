/* For each measure, the data sets against the methods, with the best in bold and the mean ranks. */
#include "report/sections/common.h"

#include <math.h>

/* The variants that have a value somewhere in the slices. */
typedef struct {
    size_t *items, count;
} variant_list;

static bool has_value(const fb_shown_measure *shown, const fb_group *group)
{
    return group && fb_shown_measure_estimate(shown, group)->count;
}

static variant_list list_variants(const fb_report *report, const fb_shown_measure *shown)
{
    const fb_results *results = report->results;
    variant_list list = {fb_arena_alloc(results->arena, results->variants.count, sizeof(size_t)),
                         0};
    for (size_t variant = 0; list.items && variant < results->variants.count; variant++) {
        bool found = false;
        for (size_t s = 0; s < report->slice_count && !found; s++) {
            for (size_t d = 0; d < report->slices[s].count && !found; d++)
                found = has_value(shown, fb_slice_group(&report->slices[s], d, variant));
        }
        if (found)
            list.items[list.count++] = variant;
    }
    return list;
}

static void add_dataset_row(const fb_results *results, const fb_grid_slice *slice, size_t dataset,
                            const fb_shown_measure *shown, const variant_list *variants,
                            fb_text_table *table)
{
    const fb_group_grid *grid = slice->grids[dataset];
    const bool higher = results->view->measures[shown->index].tested;
    double best = NAN;
    for (size_t i = 0; i < variants->count; i++) {
        const fb_group *group = fb_slice_group(slice, dataset, variants->items[i]);
        if (group)
            best = (higher ? fmax : fmin)(best, fb_shown_measure_estimate(shown, group)->mean);
    }
    fb_add_place_cells(results, slice->place ? slice->place : grid->places[0], table);
    fb_text_table_add(table, fb_dataset_title(results, grid->dataset));
    for (size_t i = 0; i < variants->count; i++) {
        const fb_group *group = fb_slice_group(slice, dataset, variants->items[i]);
        fb_add_measure_cell(results, shown, group, table);
        if (group && fb_values_tie(fb_shown_measure_estimate(shown, group)->mean, best))
            fb_text_table_embolden(table);
    }
    const char *caveat = fb_results_fact(results, "data.%s.caveat", grid->dataset);
    if (*caveat)
        fb_text_table_note(table, fb_words(results->arena, "%s: %s", grid->dataset, caveat));
}

static void add_rank_row(const fb_results *results, const fb_grid_slice *slice,
                         const fb_shown_measure *shown, const variant_list *variants,
                         fb_text_table *table)
{
    const fb_ranking ranking = fb_rank_slice(results, slice, shown);
    if (ranking.variant_count == 0)
        return;
    double best = INFINITY;
    for (size_t i = 0; i < ranking.variant_count; i++)
        best = fmin(best, ranking.test.mean_ranks[i]);
    fb_add_place_cells(results, slice->place, table);
    fb_text_table_add(table, "Mean rank");
    for (size_t i = 0, next = 0; i < variants->count; i++) {
        if (next == ranking.variant_count || ranking.variants[next] != variants->items[i]) {
            fb_text_table_add(table, "–");
            continue;
        }
        const double rank = ranking.test.mean_ranks[next++];
        fb_text_table_add(table, fb_marked(table->arena, fb_words(table->arena, "%.2f", rank),
                                           ranking.caveats, &table->notes));
        if (fb_values_tie(rank, best))
            fb_text_table_embolden(table);
    }
    fb_text_table_note(table, ranking.left_out);
}

static void add_table(const fb_report *report, const fb_shown_measure *shown)
{
    const fb_results *results = report->results;
    const variant_list variants = list_variants(report, shown);
    fb_text_table table = {results->arena, fb_words(results->arena, "across_%s", shown->column),
                           .title =
                               fb_words(results->arena, "%s across data sets", shown->heading)};
    fb_add_place_columns(results, &table);
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    table.key_columns++;
    for (size_t i = 0; i < variants.count; i++)
        fb_text_table_add_column(&table, results->variants.items[variants.items[i]],
                                 FB_TEXT_TABLE_NUMBER);
    fb_note_measure(results, shown, &table);
    fb_text_table_note(&table, "The best mean of each row is in bold. On each data set the best "
                               "method has rank 1, and equal methods share their ranks.");
    for (size_t s = 0; variants.count && s < report->slice_count; s++) {
        for (size_t d = 0; d < report->slices[s].count; d++)
            add_dataset_row(results, &report->slices[s], d, shown, &variants, &table);
        add_rank_row(results, &report->slices[s], shown, &variants, &table);
    }
    fb_document_add_table(report->document, &table);
}

void fb_add_ranks(fb_report *report)
{
    const fb_measure_list measures = fb_ranked_measures(report->results);
    for (size_t i = 0; i < measures.count; i++)
        add_table(report, &measures.items[i]);
}
