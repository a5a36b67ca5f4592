/* The ranking study: the time of a generation against the population, the factors and the queries,
 * and the quality of the learned weights (docs/ranking.md). */
#include "backends/gpu/gpu.h"
#include "core/clock.h"
#include "studies/common/variants.h"
#include "studies/digest.h"
#include "studies/rank/inputs.h"
#include "studies/rank/keys.h"

#include <math.h>
#include <string.h>

enum { POPULATION, GENERATIONS, FACTORS, QUERIES };

enum {
    DOCUMENTS,
    GENERATIONS_RUN,
    TRAIN_S,
    GENERATION_S,
    KERNEL_S,
    BEST_FITNESS,
    MEAN_FITNESS,
    CHOSEN_GENERATION,
    VALIDATION_FITNESS,
    TEST_FITNESS,
    TEST_NDCG
};

static const fb_column columns[] = {
    [DOCUMENTS] = {.name = "train_documents"},
    [GENERATIONS_RUN] = {.name = "generations_run"},
    [TRAIN_S] = {"train_s", "Training time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [GENERATION_S] = {"generation_s", "Time per generation", FB_SECONDS, FB_MEDIAN_AND_SD},
    [KERNEL_S] = {"kernel_s", "GPU kernel time", FB_SECONDS, FB_MEDIAN},
    [BEST_FITNESS] = {"best_fitness", "Best training fitness", FB_FRACTION, FB_LAST_VALUE},
    [MEAN_FITNESS] = {"mean_fitness", "Mean training fitness", FB_FRACTION, FB_LAST_VALUE},
    [CHOSEN_GENERATION] = {.name = "chosen_generation"},
    [VALIDATION_FITNESS] = {"validation_fitness", "Validation fitness", FB_FRACTION, FB_LAST_VALUE},
    [TEST_FITNESS] = {"test_fitness", "Test fitness", FB_FRACTION, FB_LAST_VALUE},
    [TEST_NDCG] = {"test_ndcg", "Test NDCG", FB_FRACTION, FB_LAST_VALUE},
    {0},
};

#define TIME_AGAINST(axis)                                                                         \
    .swept = true, .panels = {{(axis), "generation_s", .x_scale = FB_SCALE_LOG},                   \
                              {(axis), "speedup", .x_scale = FB_SCALE_LOG}}

static const fb_presentation presentation = {
    .axes = {{"population", .label = "Population"},
             {"generations", .label = "Generations"},
             {"factors", .label = "Factors"},
             {"queries", .label = "Queries"}},
    .measures = {{"generation_s", .gated = true},
                 {.column = "best_fitness"},
                 {.column = "test_fitness"}},
    .speedups = {{"speedup", "Speed-up", .measure = "generation_s"}},
    .figures = {{"rank-population", "time against population", TIME_AGAINST("population")},
                {"rank-factors", "time against factors", TIME_AGAINST("factors")},
                {"rank-queries", "time against queries", TIME_AGAINST("queries")},
                {"rank-fitness", "fitness against generation", .swept = true,
                 .panels = {{"generations", "best_fitness", .y_scale = FB_SCALE_LINEAR},
                            {"generations", "mean_fitness", .y_scale = FB_SCALE_LINEAR},
                            {"generations", "test_fitness", .y_scale = FB_SCALE_LINEAR}}}},
    .baselines = {{.method = "rank-cuda"}, {.method = "rank-plain"}},
};

static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    return fb_listed_variants(fb_rank_methods, section, variants, error);
}

/* Files have their own factors and queries, so those axes are left empty. */
static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    static const size_t keys[FB_POINT_AXES] = {[POPULATION] = FB_RANK_KEY_POPULATION,
                                               [GENERATIONS] = FB_RANK_KEY_GENERATIONS,
                                               [FACTORS] = FB_RANK_KEY_FACTORS,
                                               [QUERIES] = FB_RANK_KEY_QUERIES};
    FB_TRY(fb_rank_inputs_check(source, &points->folds, error));
    fb_numbers lists[FB_POINT_AXES];
    size_t count = 1;
    for (size_t axis = 0; axis < FB_POINT_AXES; axis++) {
        FB_TRY(fb_key_numbers(&fb_rank_keys[keys[axis]], &source->experiment, &lists[axis], error));
        if (points->folds > 0 && axis >= FACTORS)
            lists[axis] = (fb_numbers){{NAN}, 1};
        count *= lists[axis].count;
    }
    if (count > (size_t)FB_LIST_LIMIT * FB_LIST_LIMIT)
        return FB_FAIL(error, FB_INVALID, "%s: its lists give %zu points; divide it",
                       source->section.origin, count);
    for (size_t i = 0; i < count; i++) {
        fb_point point = {.size = 1};
        for (size_t axis = 0, rest = i; axis < FB_POINT_AXES; rest /= lists[axis++].count) {
            point.axes[axis] = lists[axis].values[rest % lists[axis].count];
            point.size *= fmax(point.axes[axis], 1);
        }
        FB_TRY(fb_points_add(points, point, error));
    }
    return FB_OK;
}

typedef struct {
    const fb_method_info *info;
    fb_rank_inputs inputs;
    fb_rank_history history;
} rank_state;

static fb_status start(const fb_variant *variant, fb_context *context, fb_error *error)
{
    return variant->gpu ? fb_gpu_start(context, error) : FB_OK;
}

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    rank_state *work = state;
    const double *axes = cell->point.axes;
    FB_TRY(fb_method_list_find(fb_rank_methods, cell->variant.algorithm, &work->info, error));
    if (!cell->same_trial)
        FB_TRY(fb_rank_inputs_prepare(&work->inputs, cell, axes[QUERIES], axes[FACTORS], error));
    fb_rank_rules *rules = &work->inputs.settings.rules;
    rules->seed = fb_seed_for(cell->seed, cell->round);
    rules->population = (uint32_t)axes[POPULATION];
    rules->generations = (uint32_t)axes[GENERATIONS];
    return FB_OK;
}

static void poison(void *state)
{
    const fb_rank_history *history = &((rank_state *)state)->history;
    const size_t entries = history->generations + 1;
    fb_poison(history->records, entries * sizeof *history->records);
    fb_poison(history->weights, entries * history->factors * sizeof *history->weights);
}

static fb_status measure(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    rank_state *work = state;
    const fb_rank_history *history = &work->history;
    double *values = outcome->values;
    const double begin = fb_now();
    FB_TRY(fb_rank_learn((const fb_rank_method *)work->info, &cell->variant.values,
                         &work->inputs.train, &work->inputs.settings, &work->history, cell->context,
                         error));
    values[TRAIN_S] = fb_now() - begin;
    const fb_trace trace = fb_context_take_trace(cell->context);
    values[GENERATIONS_RUN] = (double)history->generations;
    if (history->generations > 0)
        values[GENERATION_S] = history->loop_s / (double)history->generations;
    if (cell->variant.gpu)
        values[KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "train", &trace);
    return FB_OK;
}

/* The fitness is worked out again by other code, which sorts, in double. */
static fb_status check_training(const rank_state *work, fb_outcome *outcome, fb_error *error)
{
    const double fixed_point_error = 1e-4;
    const fb_rank_history *history = &work->history;
    const fb_rank_settings *settings = &work->inputs.settings;
    const fb_rank_record *last = &history->records[history->generations];
    fb_rank_quality quality;
    FB_TRY(fb_queries_judge(&work->inputs.train, fb_rank_weights_at(history, history->generations),
                            settings->cutoff, &quality, error));
    const double found = fb_rank_quality_as(quality, settings->fitness);
    const double claimed = (double)last->best / history->unit;
    if (!(fabs(found - claimed) <= (settings->fitness == FB_FITNESS_NDCG ? fixed_point_error : 0)))
        fb_outcome_wrong(outcome, "the best weights have a fitness of %.6f, not %.6f", found,
                         claimed);
    outcome->values[DOCUMENTS] = (double)fb_queries_documents(&work->inputs.train);
    outcome->values[BEST_FITNESS] = found;
    outcome->values[MEAN_FITNESS] =
        (double)last->total / history->unit / settings->rules.population;
    return FB_OK;
}

/* The test queries see one set of weights: the one that the validation queries chose. */
static fb_status score_held_out(const rank_state *work, fb_outcome *outcome, fb_error *error)
{
    const fb_rank_inputs *inputs = &work->inputs;
    size_t chosen;
    fb_rank_quality quality;
    FB_TRY(fb_rank_validate(&work->history, &inputs->validation, &inputs->settings, &chosen,
                            &outcome->values[VALIDATION_FITNESS], error));
    FB_TRY(fb_queries_judge(&inputs->test, fb_rank_weights_at(&work->history, chosen),
                            inputs->settings.cutoff, &quality, error));
    outcome->values[CHOSEN_GENERATION] = (double)chosen;
    outcome->values[TEST_FITNESS] = fb_rank_quality_as(quality, inputs->settings.fitness);
    outcome->values[TEST_NDCG] = quality.ndcg;
    return FB_OK;
}

static fb_status check(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    (void)cell;
    const rank_state *work = state;
    const fb_rank_history *history = &work->history;
    const size_t entries = history->generations + 1;
    fb_digest digest = fb_digest_begin();
    fb_digest_add(&digest, history->records, entries * sizeof *history->records);
    fb_digest_add(&digest, history->weights, entries * history->factors * sizeof(float));
    fb_digest_end(&digest, outcome->digest);
    fb_outcome_agree(outcome, "history", outcome->digest);
    if (work->info == fb_rank_methods(0))
        fb_outcome_reference(outcome);
    FB_TRY(check_training(work, outcome, error));
    return score_held_out(work, outcome, error);
}

static void discard(void *state)
{
    fb_rank_history_free(&((rank_state *)state)->history);
}

static void release(void *state)
{
    discard(state);
    fb_rank_inputs_free(&((rank_state *)state)->inputs);
}

const fb_study fb_study_ranking = {
    .name = "ranking",
    .summary = "a genetic algorithm for ranking weights: time per generation, and quality",
    .keys = fb_rank_keys,
    .axes = {[POPULATION] = "population",
             [GENERATIONS] = "generations",
             [FACTORS] = "factors",
             [QUERIES] = "queries"},
    .columns = columns,
    .presentation = &presentation,
    .methods = fb_rank_methods,
    .variants = list_variants,
    .points = list_points,
    .locate = fb_rank_inputs_locate,
    .load = fb_rank_inputs_load,
    .state_size = sizeof(rank_state),
    .start = start,
    .prepare = prepare,
    .poison = poison,
    .measure = measure,
    .check = check,
    .discard = discard,
    .release = release,
};
