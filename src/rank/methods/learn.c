#include "rank/methods/learn.h"

#include <math.h>
#include <stdlib.h>

void fb_rank_history_free(fb_rank_history *history)
{
    free(history->records);
    free(history->weights);
    *history = (fb_rank_history){0};
}

fb_status fb_rank_check_queries(const fb_queries *queries, const fb_rank_settings *settings,
                                fb_error *error)
{
    for (size_t i = 0; i < fb_queries_documents(queries); i++) {
        const float label = queries->labels[i];
        if (settings->fitness == FB_FITNESS_NDCG && (label < 0 || label > FB_HIGHEST_GRADE))
            return FB_FAIL(error, FB_INVALID,
                           "row %u: NDCG needs labels from 0 to %d, not %g; for counts such as "
                           "page views, set fitness to positions",
                           queries->rows[i] + 1, FB_HIGHEST_GRADE, label);
    }
    const fb_rank_rules *rules = &settings->rules;
    return fb_queries_check_range(queries,
                                  fmaxf(fabsf(rules->min_weight), fabsf(rules->max_weight)), error);
}

static fb_status run_method(const fb_rank_method *method, fb_rank_run *run, double target,
                            fb_error *error)
{
    const fb_rank_problem *problem = &run->problem;
    const size_t entries = (size_t)run->rules.generations + 1;
    fb_rank_history *history = run->history;
    *history = (fb_rank_history){.factors = problem->factors,
                                 .unit = problem->unit,
                                 .records = fb_alloc_zero(entries, sizeof(fb_rank_record)),
                                 .weights = fb_alloc(entries, problem->factors * sizeof(float))};
    if (!history->records || !history->weights)
        return FB_OUT_OF_MEMORY(error);
    run->rules.seed = fb_mix(run->rules.seed);
    run->rules.target = (uint32_t)fmin(ceil(target * problem->unit), problem->ceiling);
    return method->evolve(run, error);
}

fb_status fb_rank_learn(const fb_rank_method *method, const fb_params *params,
                        const fb_queries *queries, const fb_rank_settings *settings,
                        fb_rank_history *history, fb_context *context, fb_error *error)
{
    FB_TRY(fb_rank_check_queries(queries, settings, error));
    context->threads = params->threads;
    fb_rank_run run = {
        .rules = settings->rules, .params = params, .history = history, .context = context};
    fb_arena arena = {0};
    fb_status status = fb_rank_problem_make(&run.problem, queries, settings->fitness,
                                            settings->cutoff, &arena, error);
    if (status == FB_OK)
        status = run_method(method, &run, settings->target, error);
    fb_arena_free(&arena);
    return status;
}

fb_status fb_rank_validate(const fb_rank_history *history, const fb_queries *validation,
                           const fb_rank_settings *settings, size_t *generation, double *fitness,
                           fb_error *error)
{
    *generation = 0;
    *fitness = 0;
    for (size_t i = 0; i <= history->generations; i++) {
        if (i > 0 && history->records[i].best == history->records[i - 1].best)
            continue;
        fb_rank_quality quality;
        FB_TRY(fb_queries_judge(validation, fb_rank_weights_at(history, i), settings->cutoff,
                                &quality, error));
        const double found = fb_rank_quality_as(quality, settings->fitness);
        if (found > *fitness) {
            *generation = i;
            *fitness = found;
        }
    }
    return FB_OK;
}
