/* What may have spoilt a time: the state of the GPU, and repeats that ran out of their budget. */
#include "report/results/tally.h"
#include "report/sections/common.h"

#include <math.h>

/* "1410" or "1200–1980", over the `ok` cells of a variant; "" if none has the column. */
static const char *describe_range(const fb_results *results, const fb_group_grid *grid,
                                  size_t variant, const char *column)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t place = 0; place < grid->place_count; place++) {
        const fb_group *group = fb_grid_group(grid, place, variant);
        for (size_t i = 0; group && i < group->row_count; i++) {
            const double value = fb_results_number(results, group->rows[i], column);
            least = fmin(least, value);
            most = fmax(most, value);
        }
    }
    if (!(least < most))
        return least == most ? fb_words(results->arena, "%.0f", least) : "";
    return fb_words(results->arena, "%.0f–%.0f", least, most);
}

/* "power cap (3 cells)", for each text that the column has in the variant's `ok` cells. */
static const char *count_texts(const fb_results *results, const fb_group_grid *grid, size_t variant,
                               const char *column)
{
    fb_arena *arena = results->arena;
    fb_tally texts = {.arena = arena};
    for (size_t place = 0; place < grid->place_count; place++) {
        const fb_group *group = fb_grid_group(grid, place, variant);
        for (size_t i = 0; group && i < group->row_count; i++) {
            const char *text = fb_results_text(results, group->rows[i], column);
            if (*text)
                fb_tally_add(&texts, group->rows[i], "%s", text);
        }
    }
    fb_tally_finish(&texts);
    fb_strings counts = {0};
    for (size_t i = 0; i < texts.count; i++)
        fb_strings_add(arena, &counts,
                       fb_words(arena, "%s (%s)",
                                fb_results_text(results, texts.items[i].first_row, column),
                                fb_words_count(arena, texts.items[i].rows, "cell")));
    return fb_strings_join(arena, &counts, ", ");
}

static const struct {
    const char *heading, *column;
    const char *(*describe)(const fb_results *, const fb_group_grid *, size_t, const char *);
} facts[] = {
    {"GPU clock (MHz)", "gpu_clock_mhz", describe_range},
    {"Power limit (W)", "gpu_power_limit_w", describe_range},
    {"Disturbed by", "disturbed", count_texts},
    {"Repeats ended by", "repeats_ended", count_texts},
};

static void add_row(const fb_results *results, const fb_group_grid *grid, size_t variant,
                    fb_text_table *table)
{
    const char *texts[FB_COUNT(facts)];
    bool known = false;
    for (size_t i = 0; i < FB_COUNT(facts); i++) {
        texts[i] = facts[i].describe(results, grid, variant, facts[i].column);
        known |= *texts[i] != '\0';
    }
    if (!known)
        return;
    fb_text_table_add(table, grid->dataset);
    fb_text_table_add(table, results->variants.items[variant]);
    for (size_t i = 0; i < FB_COUNT(facts); i++)
        fb_text_table_add(table, *texts[i] ? texts[i] : "–");
}

void fb_add_conditions(fb_report *report)
{
    const fb_results *results = report->results;
    fb_text_table table = {results->arena, "conditions", "How the cells were timed",
                           .key_columns = 2};
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    for (size_t i = 0; i < FB_COUNT(facts); i++)
        fb_text_table_add_column(&table, facts[i].heading, FB_TEXT_TABLE_PROSE);
    fb_text_table_note(&table,
                       "Times from disturbed cells are marked ‡ wherever they are shown. Automatic "
                       "repeats end when the median's interval has the stated width, or else when "
                       "the budget is spent, which leaves the time less sure.");
    for (size_t d = 0; d < results->datasets.count; d++) {
        const fb_group_grid *grid = &results->grids[d];
        for (size_t i = 0; i < grid->variant_count; i++)
            add_row(results, grid, grid->variants[i], &table);
    }
    fb_document_add_table(report->document, &table);
}
