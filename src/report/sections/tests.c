/* Each method's score against the baseline's, on one data set, with the corrections. */
#include "report/sections/common.h"

static void add_row(const fb_results *results, const fb_shown_measure *score, const fb_group *group,
                    fb_text_table *table)
{
    fb_arena *arena = results->arena;
    const fb_significance *test = &group->tests[score->index];
    const char *difference =
        fb_words(arena, "%.*f", score->fraction ? 2 : 4, test->difference * score->factor);
    fb_text_table_add(table, group->variant);
    fb_add_place_cells(results, group, table);
    fb_text_table_add(table, fb_marked(arena, difference,
                                       fb_group_caveats(group, test->pairs, false), &table->notes));
    for (size_t kind = 0; kind < FB_TEST_COUNT; kind++) {
        fb_text_table_add(table, fb_words_p_value(arena, test->p[kind]));
        fb_text_table_add(table, fb_words_p_value(arena, test->holm[kind]));
    }
}

void fb_add_tests(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Difference", FB_TEXT_TABLE_NUMBER},        {"Wilcoxon p", FB_TEXT_TABLE_NUMBER},
        {"Wilcoxon, Holm", FB_TEXT_TABLE_NUMBER},    {"Corrected t p", FB_TEXT_TABLE_NUMBER},
        {"Corrected t, Holm", FB_TEXT_TABLE_NUMBER},
    };
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    const fb_shown_measure score = fb_shown_score(results);
    if (!score.column)
        return;
    fb_text_table table = fb_dataset_table(
        report, "tests",
        fb_words(results->arena, "%s less that of %s", score.heading, results->baseline));
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_add_place_columns(results, &table);
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    fb_text_table_note(&table,
                       "Two-sided tests, paired by round: Wilcoxon's signed-rank test, and the "
                       "corrected resampled t-test of Nadeau and Bengio (2003). Holm's correction "
                       "is over the methods at one point.");
    fb_note_overlap(results, grid, &table);
    fb_note_metric_pairs(results, &table);
    for (size_t i = 0; i < grid->group_count; i++) {
        if (grid->groups[i].tests[score.index].pairs > 1)
            add_row(results, &score, &grid->groups[i], &table);
    }
    fb_document_add_table(report->document, &table);
}
