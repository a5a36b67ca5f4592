/* Where equal distances made the published OPF methods classify otherwise than the exact ones. */
#include "report/sections/common.h"

#include <math.h>
#include <string.h>

static const char CAUSE[] =
    "The published algorithm passes labels along its paths, so where prototypes of two classes "
    "offer a row the same cost, the first decides its label. opf-mst and the fast methods keep "
    "each training row's own label, and break ties by a fixed rule.";

static const char *const published[] = {"opf-traditional", "opf-cuda", NULL};
static const char *const exact[] = {"opf-mst", "opf-fast", "opf-cuda-fast", NULL};

static bool runs_one_of(const fb_results *results, const fb_group *group, const char *const *names)
{
    if (!group || group->row_count == 0)
        return false;
    const char *algorithm = fb_results_text(results, group->rows[0], "algorithm");
    while (*names && strcmp(*names, algorithm) != 0)
        names++;
    return *names != NULL;
}

static bool same_setting(const fb_results *results, const fb_group *a, const fb_group *b,
                         const char *name)
{
    return strcmp(fb_results_setting(results, a->rows[0], name),
                  fb_results_setting(results, b->rows[0], name)) == 0;
}

static const fb_group *exact_partner(const fb_results *results, const fb_group *group)
{
    const fb_group_grid *grid = &results->grids[group->dataset_order];
    const size_t place = fb_grid_place(grid, group);
    for (size_t i = 0; i < grid->variant_count; i++) {
        const fb_group *other = fb_grid_group(grid, place, grid->variants[i]);
        if (runs_one_of(results, other, exact) && same_setting(results, group, other, "metric") &&
            same_setting(results, group, other, "learner"))
            return other;
    }
    return NULL;
}

typedef struct {
    const fb_group *partner;
    size_t rounds; /* in which rows were relabelled, or the accuracies differ */
    double relabelled, most_relabelled; /* NaN in a folder that did not count them */
    double ours, theirs;                /* the accuracies in the round where they differ most */
} tie_effect;

static tie_effect find_effect(const fb_results *results, const fb_group *group)
{
    tie_effect effect = {.most_relabelled = NAN};
    if (!runs_one_of(results, group, published))
        return effect;
    effect.partner = exact_partner(results, group);
    for (size_t i = 0; i < group->row_count; i++) {
        const size_t row = group->rows[i];
        const double relabelled = fb_results_number(results, row, "relabelled");
        const double ours = fb_results_number(results, row, "accuracy");
        const double theirs = fb_paired_value(results, effect.partner, row, "accuracy");
        effect.rounds += relabelled > 0 || fabs(ours - theirs) > 0;
        effect.relabelled += relabelled;
        effect.most_relabelled = fmax(effect.most_relabelled, relabelled);
        if (fabs(ours - theirs) > fabs(effect.ours - effect.theirs)) {
            effect.ours = ours;
            effect.theirs = theirs;
        }
    }
    return effect;
}

void fb_note_ties(const fb_results *results, const fb_group_grid *grid, fb_strings *notes)
{
    fb_arena *arena = results->arena;
    const fb_group *groups = grid ? grid->groups : results->groups, *worst = NULL;
    tie_effect largest = {0};
    for (size_t i = 0; i < (grid ? grid->group_count : results->group_count); i++) {
        const tie_effect effect = find_effect(results, &groups[i]);
        if (fabs(effect.ours - effect.theirs) > fabs(largest.ours - largest.theirs)) {
            largest = effect;
            worst = &groups[i];
        }
    }
    if (!worst || !largest.partner)
        return;
    const char *relabelled =
        largest.most_relabelled > 0
            ? fb_words(arena, " There, ties relabelled up to %s in a round.",
                       fb_words_count(arena, (size_t)largest.most_relabelled, "training row"))
            : "";
    fb_strings_add(arena, notes,
                   fb_words(arena,
                            "%s and %s differ because of ties between distances. The widest gap in "
                            "accuracy is %.2f%% against %.2f%%, on one split of %s at %s.%s",
                            worst->variant, largest.partner->variant, 100 * largest.ours,
                            100 * largest.theirs, worst->dataset, fb_group_place(results, worst),
                            relabelled));
}

static void add_row(const fb_results *results, const fb_group *group, const tie_effect *effect,
                    fb_text_table *table)
{
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->variant);
    fb_add_place_cells(results, group, table);
    fb_text_table_add(table,
                      fb_words(table->arena, "%zu of %zu", effect->rounds, group->row_count));
    fb_text_table_add_value(table, effect->relabelled);
    fb_text_table_add_value(table, effect->most_relabelled);
    fb_text_table_add(table,
                      effect->partner && effect->ours != effect->theirs
                          ? fb_words(table->arena, "%.2f against %.2f of %s", 100 * effect->ours,
                                     100 * effect->theirs, effect->partner->variant)
                          : "–");
}

void fb_add_ties(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Rounds affected", FB_TEXT_TABLE_NUMBER},
        {"Relabelled rows", FB_TEXT_TABLE_NUMBER},
        {"Most in a round", FB_TEXT_TABLE_NUMBER},
        {"Widest gap in accuracy (%)", FB_TEXT_TABLE_PROSE},
    };
    const fb_results *results = report->results;
    fb_text_table table = {results->arena, "ties", .title = "Where ties changed the results"};
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_add_place_columns(results, &table);
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    fb_text_table_note(&table, CAUSE);
    for (size_t i = 0; i < results->group_count; i++) {
        const tie_effect effect = find_effect(results, &results->groups[i]);
        if (effect.rounds)
            add_row(results, &results->groups[i], &effect, &table);
    }
    fb_document_add_table(report->document, &table);
}
