/* Every pair of methods by Wilcoxon's test over the data sets, with Holm's correction. Unlike
 * Nemenyi's test, the verdict on a pair does not rest on the ranks of the other methods. */
#include "report/sections/common.h"

/* A sweep with more variants has too many pairs for any to pass the correction. */
enum { MOST_VARIANTS = 30, MOST_PAIRS = MOST_VARIANTS * (MOST_VARIANTS - 1) / 2 };

typedef struct {
    const char *first, *second;
    size_t wins, ties, losses; /* of the first */
} pair;

typedef struct {
    pair pairs[MOST_PAIRS];
    double p[MOST_PAIRS], holm[MOST_PAIRS];
    size_t count;
} family;

static void test_pair(const fb_results *results, const fb_ranking *ranking, size_t a, size_t b,
                      double *differences, family *tests)
{
    pair *tested = &tests->pairs[tests->count];
    *tested = (pair){results->variants.items[ranking->variants[a]],
                     .second = results->variants.items[ranking->variants[b]]};
    for (size_t d = 0; d < ranking->dataset_count; d++) {
        const double *row = ranking->values + d * ranking->variant_count;
        differences[d] = fb_values_tie(row[a], row[b]) ? 0 : row[a] - row[b];
        tested->wins += differences[d] > 0;
        tested->ties += differences[d] == 0;
        tested->losses += differences[d] < 0;
    }
    tests->p[tests->count++] = fb_wilcoxon(differences, ranking->dataset_count);
}

static void test_pairs(const fb_results *results, const fb_ranking *ranking, family *tests)
{
    double *differences = fb_arena_alloc(results->arena, ranking->dataset_count, sizeof(double));
    const size_t count =
        differences && ranking->variant_count <= MOST_VARIANTS ? ranking->variant_count : 0;
    tests->count = 0;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++)
            test_pair(results, ranking, a, b, differences, tests);
    }
    fb_holm(results->arena, tests->p, tests->count, tests->holm);
}

static void add_pair(const pair *tested, fb_text_table *table)
{
    fb_text_table_add(table, tested->first);
    fb_text_table_add(table, tested->second);
    fb_text_table_add_value(table, (double)tested->wins);
    fb_text_table_add_value(table, (double)tested->ties);
    fb_text_table_add_value(table, (double)tested->losses);
}

/* `table` may be NULL. */
static void add_slice(const fb_results *results, const fb_grid_slice *slice,
                      const fb_shown_measure *shown, fb_text_table *numbers, fb_text_table *table)
{
    fb_arena *arena = results->arena;
    const fb_ranking ranking = fb_rank_slice(results, slice, shown);
    family tests;
    test_pairs(results, &ranking, &tests);
    for (size_t i = 0; i < tests.count; i++) {
        fb_text_table_add(numbers, shown->column);
        fb_add_axis_cells(results, slice->place, numbers);
        add_pair(&tests.pairs[i], numbers);
        fb_text_table_add_value(numbers, tests.p[i]);
        fb_text_table_add_value(numbers, tests.holm[i]);
        if (!table)
            continue;
        fb_add_place_cells(results, slice->place, table);
        add_pair(&tests.pairs[i], table);
        fb_text_table_add(table, fb_marked(arena, fb_words_p_value(arena, tests.p[i]),
                                           ranking.caveats, &table->notes));
        fb_text_table_add(table, fb_words_p_value(arena, tests.holm[i]));
        fb_text_table_note(table, ranking.left_out);
    }
}

void fb_add_pairwise_tests(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Method", FB_TEXT_TABLE_NAME},   {"Against", FB_TEXT_TABLE_NAME},
        {"Wins", FB_TEXT_TABLE_NUMBER},   {"Ties", FB_TEXT_TABLE_NUMBER},
        {"Losses", FB_TEXT_TABLE_NUMBER}, {"p", FB_TEXT_TABLE_NUMBER},
        {"Holm", FB_TEXT_TABLE_NUMBER},
    };
    const fb_results *results = report->results;
    const fb_measure_list measures = fb_ranked_measures(results);
    if (measures.count == 0)
        return;
    fb_text_table numbers = {.arena = results->arena, .name = "pairwise"};
    fb_text_table_add_named_columns(&numbers, "", "measure");
    fb_add_axis_columns(results, &numbers);
    fb_text_table_add_named_columns(&numbers, "", "method against wins ties losses p holm_p");
    fb_text_table table = {
        results->arena, "pairwise",
        .title = fb_words(results->arena, "%s of each pair of methods", measures.items[0].label)};
    fb_add_place_columns(results, &table);
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    table.key_columns += 2;
    fb_text_table_note(&table,
                       "Wilcoxon's signed-rank test over the data sets' means, two-sided, and the "
                       "same with Holm's correction over the pairs at one point. It takes six data "
                       "sets to reach p < 0.05, and more after the correction.");
    for (size_t i = 0; i < measures.count; i++) {
        const fb_shown_measure *shown = &measures.items[i];
        for (size_t s = 0; results->view->measures[shown->index].tested && s < report->slice_count;
             s++)
            add_slice(results, &report->slices[s], shown, &numbers, i == 0 ? &table : NULL);
    }
    if (fb_text_table_rows(&numbers) == 0)
        numbers.column_count = 0;
    fb_document_add_numbers(report->document, &numbers);
    fb_document_add_table(report->document, &table);
}
