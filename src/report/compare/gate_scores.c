/* The verdict of --fail-accuracy. A score depends only on the data and the seed, so it has no
 * noise, and each point is judged alone. */
#include "report/compare/gate.h"

#include <math.h>
#include <strings.h>

typedef struct {
    const fb_group *group;
    double before, now; /* means over the matched rounds, in per cent */
} score_change;

static score_change change_of_group(const fb_matching *matching, size_t first, const char *column)
{
    score_change change = {matching->pairs[first].group, 0, 0};
    double count = 0;
    for (size_t i = first, end = fb_end_of_group(matching, first); i < end; i++) {
        const fb_pair *pair = &matching->pairs[i];
        const double before = fb_results_number(matching->reference, pair->reference_row, column);
        const double now = fb_results_number(matching->subject, pair->row, column);
        if (isnan(before) || isnan(now))
            continue;
        count++;
        change.before += (100 * before - change.before) / count;
        change.now += (100 * now - change.now) / count;
    }
    return count > 0 ? change : (score_change){0};
}

/* The point of one data set and method at which the score fell most. */
static score_change worst_change(const fb_matching *matching, size_t first, const char *column)
{
    score_change worst = {0};
    for (size_t end = fb_end_of_method(matching, first); first < end;
         first = fb_end_of_group(matching, first)) {
        const score_change change = change_of_group(matching, first, column);
        if (change.group && (!worst.group || change.now - change.before < worst.now - worst.before))
            worst = change;
    }
    return worst;
}

static void judge(fb_gate *gate, const fb_matching *matching, size_t first, const char *column,
                  double points, fb_text_table *table)
{
    const score_change worst = worst_change(matching, first, column);
    if (!worst.group)
        return;
    fb_arena *arena = gate->arena;
    const double fall = worst.before - worst.now, rounding = 1e-9;
    const bool fell = fall > points + rounding;
    const char *folder = matching->subject->store.folder;
    const char *place = fb_group_place(matching->subject, worst.group);
    fb_text_table_add(table, worst.group->dataset);
    fb_text_table_add(table, worst.group->variant);
    fb_text_table_add(table, column);
    fb_text_table_add(table, folder);
    fb_text_table_add(table, place);
    fb_text_table_add(table, fb_words(arena, "%.2f", worst.before));
    fb_text_table_add(table, fb_words(arena, "%.2f", worst.now));
    fb_text_table_add(table, fell ? "fell" : "passed");
    if (fell)
        fb_strings_add(
            arena, &gate->failures,
            fb_words(arena, "%s: %s on %s: %s fell by %.3g points, from %.2f%% to %.2f%%, at %s",
                     folder, worst.group->variant, worst.group->dataset, column, fall, worst.before,
                     worst.now, place));
}

static void judge_folder(fb_gate *gate, const fb_matching *matching, double points,
                         fb_text_table *table)
{
    const fb_results *subject = matching->subject;
    const char *shown = fb_results_fact(subject, "experiment.measure");
    const size_t rows = fb_text_table_rows(table);
    for (size_t first = 0; first < matching->pair_count;
         first = fb_end_of_method(matching, first)) {
        for (size_t i = 0; i < subject->measure_count; i++) {
            const fb_measure *measure = &subject->view->measures[i];
            if (measure->guarded || strcasecmp(measure->column, shown) == 0)
                judge(gate, matching, first, measure->column, points, table);
        }
    }
    if (fb_text_table_rows(table) == rows)
        fb_strings_add(gate->arena, &gate->inconclusive,
                       fb_words(gate->arena,
                                "%s: --fail-accuracy is inconclusive: no matched cell has an "
                                "accuracy or a recall",
                                subject->store.folder));
}

void fb_gate_scores(fb_gate *gate, double points, fb_text_table *table)
{
    static const fb_text_table_column columns[] = {
        {"Data set", FB_TEXT_TABLE_NAME},     {"Method", FB_TEXT_TABLE_NAME},
        {"Measure", FB_TEXT_TABLE_NAME},      {"Folder", FB_TEXT_TABLE_NAME},
        {"Worst point", FB_TEXT_TABLE_PROSE}, {"Before (%)", FB_TEXT_TABLE_NUMBER},
        {"Now (%)", FB_TEXT_TABLE_NUMBER},    {"Verdict", FB_TEXT_TABLE_NAME},
    };
    fb_text_table_add_columns(table, columns, FB_COUNT(columns));
    table->key_columns = 3;
    fb_text_table_note(table, fb_words(gate->arena,
                                       "A measure fell if, at any point, its mean over the matched "
                                       "rounds is down by more than %g percentage points.",
                                       points));
    for (size_t i = 0; i < gate->count; i++)
        judge_folder(gate, &gate->matchings[i], points, table);
}
