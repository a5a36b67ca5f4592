#include "report/compare/gate.h"

#include "report/stats/distributions.h"

#include <math.h>

/* The chance of a false alarm that a whole comparison may have, shared among its tests. */
static const double FALSE_ALARMS = 0.01;

/* A few cells can agree by luck, so their scatter is blended with this one, which counts for as
 * many degrees of freedom as PRIOR_WEIGHT. It also gives a single cell a noise. It never lowers
 * the scatter, which would make a noisy machine look quiet. */
static const double PRIOR_SCATTER = 0.05;
enum { PRIOR_WEIGHT = 8 };

/* All the cells of a run share a process and a minute, and so an error that more of them do not
 * average out. It is taken to have this share of their variance. */
static const double SHARED_VARIANCE = 0.25;

/* What a clock, a wake-up or a cold cache can add to any time. */
static const double JITTER_SECONDS = 20e-6;

fb_verdict fb_judge_times(double *speedups, size_t count, double seconds, double margin,
                          size_t tests)
{
    for (size_t i = 0; i < count; i++)
        speedups[i] = -log(speedups[i]);
    /* Yuen's method: a cell that the system interrupted neither raises the alarm nor hides it. */
    const fb_trimmed logs = fb_estimate_trimmed(speedups, count);
    const size_t freedom = logs.kept - 1 + PRIOR_WEIGHT;
    const double blended = (logs.squares + PRIOR_WEIGHT * pow(PRIOR_SCATTER, 2)) / (double)freedom;
    const double variance = fmax(blended, logs.squares / fmax((double)logs.kept - 1, 1));
    const double error = sqrt(variance * (1 / (double)logs.kept + SHARED_VARIANCE));
    const double reach = fb_student_quantile(FALSE_ALARMS / (double)tests, freedom) * error;
    fb_verdict verdict = {.slowdown = exp(logs.mean),
                          .noise = exp(reach) + JITTER_SECONDS / seconds};
    verdict.slower = verdict.slowdown > 1 + margin && verdict.slowdown > verdict.noise;
    return verdict;
}

typedef struct {
    double margin;
    size_t tests;
    fb_text_table *table;
    fb_gate *gate;
} judging;

static size_t count_tests(const fb_matching *matching)
{
    size_t tests = 0;
    for (size_t first = 0; first < matching->pair_count;
         first = fb_end_of_method(matching, first)) {
        for (size_t i = 0; i < matching->subject->measure_count; i++)
            tests += matching->subject->view->measures[i].gated;
    }
    return tests;
}

static double typical_time(const fb_matching *matching, size_t first, size_t end,
                           const char *column, double *scratch)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        scratch[count] =
            fb_results_number(matching->reference, matching->pairs[i].reference_row, column);
        count += scratch[count] > 0;
    }
    return fb_estimate_mean(scratch, count).median;
}

/* The new time over the old in each point's quickest rounds, as a geometric mean. A neighbour on
 * the machine slows some rounds; slower code slows the quickest too. */
static double slowdown_at_best(const fb_matching *matching, size_t first, size_t end,
                               const char *column)
{
    double logs = 0, points = 0, ours = INFINITY, theirs = INFINITY;
    for (size_t i = first; i < end; i++) {
        const fb_pair *pair = &matching->pairs[i];
        const double now = fb_results_number(matching->subject, pair->row, column);
        const double before = fb_results_number(matching->reference, pair->reference_row, column);
        if (now > 0 && before > 0) {
            ours = fmin(ours, now);
            theirs = fmin(theirs, before);
        }
        if (isfinite(ours) && (i + 1 == end || pair[1].group != pair->group)) {
            logs += log(ours / theirs);
            points++;
            ours = theirs = INFINITY;
        }
    }
    return exp(logs / points);
}

static const char *as_percent(fb_arena *arena, double factor)
{
    return fb_words(arena, "%.1f", 100 * (factor - 1));
}

static void judge_measure(const judging *work, const fb_matching *matching, size_t first,
                          const fb_measure *measure, double *scratch)
{
    fb_text_table *table = work->table;
    const size_t end = fb_end_of_method(matching, first);
    const double seconds = typical_time(matching, first, end, measure->column, scratch);
    const size_t count = fb_time_ratios(matching, first, end, measure->column, scratch);
    if (count == 0)
        return;
    const fb_verdict verdict = fb_judge_times(scratch, count, seconds, work->margin, work->tests);
    const double allowed = 1 + work->margin;
    const double at_best = slowdown_at_best(matching, first, end, measure->column);
    const bool slower = verdict.slower && at_best > allowed;
    /* Noise above the margin does not matter if even its full reach leaves the time within it. */
    const bool unsure =
        !slower && (verdict.slowdown > allowed ||
                    (verdict.noise > allowed && verdict.slowdown * verdict.noise > allowed));
    double detectable = fmax(allowed, verdict.noise);
    if (verdict.slowdown > allowed && at_best <= allowed)
        detectable = fmax(detectable, verdict.slowdown * allowed / at_best);

    const fb_group *group = matching->pairs[first].group;
    const char *change = as_percent(table->arena, verdict.slowdown);
    const char *noise = as_percent(table->arena, verdict.noise);
    const char *least = as_percent(table->arena, detectable);
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->variant);
    fb_text_table_add(table, measure->column);
    fb_text_table_add(table, matching->subject->store.folder);
    fb_text_table_add_value(table, (double)count);
    fb_text_table_add(table, change);
    fb_text_table_add(table, noise);
    fb_text_table_add(table, least);
    fb_text_table_add(table, slower ? "slower" : unsure ? "inconclusive" : "passed");
    const char *subject = fb_words(table->arena, "%s: %s on %s", matching->subject->store.folder,
                                   group->variant, group->dataset);
    if (slower)
        fb_strings_add(table->arena, &work->gate->failures,
                       fb_words(table->arena, "%s is slower: %s is up %s%% (noise %s%%)", subject,
                                measure->column, change, noise));
    if (unsure)
        fb_strings_add(
            table->arena, &work->gate->inconclusive,
            fb_words(table->arena,
                     "%s is inconclusive: %s changed by %s%%, and the smallest slow-down "
                     "that could have been caught is %s%%",
                     subject, measure->column, change, least));
}

static void judge_folder(const judging *work, const fb_matching *matching)
{
    const fb_results *subject = matching->subject;
    double *scratch = fb_arena_alloc(subject->arena, matching->pair_count, sizeof *scratch);
    for (size_t first = 0; scratch && first < matching->pair_count;
         first = fb_end_of_method(matching, first)) {
        for (size_t i = 0; i < subject->measure_count; i++) {
            if (subject->view->measures[i].gated)
                judge_measure(work, matching, first, &subject->view->measures[i], scratch);
        }
    }
}

void fb_gate_times(fb_gate *gate, double margin, fb_text_table *table)
{
    static const fb_text_table_column columns[] = {
        {"Data set", FB_TEXT_TABLE_NAME},    {"Method", FB_TEXT_TABLE_NAME},
        {"Time", FB_TEXT_TABLE_NAME},        {"Folder", FB_TEXT_TABLE_NAME},
        {"Cells", FB_TEXT_TABLE_NUMBER},     {"Change (%)", FB_TEXT_TABLE_NUMBER},
        {"Noise (%)", FB_TEXT_TABLE_NUMBER}, {"Detectable (%)", FB_TEXT_TABLE_NUMBER},
        {"Verdict", FB_TEXT_TABLE_NAME},
    };
    fb_text_table_add_columns(table, columns, FB_COUNT(columns));
    table->key_columns = 3;
    fb_text_table_note(table, fb_words(table->arena,
                                       "A time is slower if its change is above both %g%% and the "
                                       "noise, and its quickest rounds passed that margin too. "
                                       "Detectable is the smallest change that would have counted.",
                                       100 * margin));
    judging work = {margin, 0, table, gate};
    for (size_t i = 0; i < gate->count; i++)
        work.tests += count_tests(&gate->matchings[i]);
    for (size_t i = 0; i < gate->count; i++)
        judge_folder(&work, &gate->matchings[i]);
}

void fb_gate_results(fb_gate *gate)
{
    fb_arena *arena = gate->arena;
    for (size_t m = 0; m < gate->count; m++) {
        const fb_matching *matching = &gate->matchings[m];
        const char *folder = matching->subject->store.folder;
        if (matching->pair_count == 0)
            fb_strings_add(arena, &gate->failures,
                           fb_words(arena, "%s: nothing matched %s", folder,
                                    matching->reference->store.folder));
        for (size_t i = 0; i < matching->leftover_count; i++) {
            const fb_leftover *left = &matching->leftovers[i];
            if (left->regression)
                fb_strings_add(arena, &gate->failures,
                               fb_words(arena, "%s: %s on %s, %s: %s", folder, left->variant,
                                        left->dataset, fb_words_count(arena, left->cells, "cell"),
                                        left->reason));
        }
    }
}
