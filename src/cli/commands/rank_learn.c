/* forestbench rank -o: from a data file to a weights file. */
#include "cli/commands/rank.h"
#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "data/encoding.h"
#include "studies/rank/keys.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    fb_context *context;
    fb_arena arena;
    const fb_method_info *info;
    fb_params params;
    fb_rank_settings settings;
    fb_data_options scaling;
    fb_rank_file train, validation;
    fb_queries scaled;
    fb_scaler scaler;
    fb_rank_history history;
} lesson;

static fb_status read_options(const fb_call *call, lesson *work, fb_error *error)
{
    fb_section given;
    FB_TRY(fb_call_section(call, fb_rank_keys, &work->arena, &given, error));
    FB_TRY(fb_rank_settings_read(&given, &work->settings, error));
    fb_rank_rules *rules = &work->settings.rules;
    rules->population = (uint32_t)fb_call_integer(call, "population");
    rules->generations = (uint32_t)fb_call_integer(call, "generations");
    rules->seed = fb_call_integer(call, "seed");
    const char *scale = fb_call_value(call, "scale"), *output = fb_call_value(call, "output");
    const char *validation = fb_call_value(call, "validation");
    if (scale)
        FB_TRY(fb_data_set(&work->scaling, "scale", scale, error));
    FB_TRY(fb_call_check_output(call, output, error));
    if (validation && fb_same_file(validation, output))
        return FB_FAIL(error, FB_INVALID, "%s is an input; choose another output file", output);
    return fb_call_listed_method(call, fb_rank_methods, &work->info, &work->params, error);
}

static fb_status read_file(const fb_call *call, const char *source, const fb_rank_weights *like,
                           const lesson *work, fb_rank_file *file, fb_error *error)
{
    FB_TRY(fb_rank_file_read(call, source, like, true, file, error));
    const fb_status status = fb_rank_check_queries(&file->queries, &work->settings, error);
    if (status != FB_OK)
        fb_error_prefix(error, "%s", source);
    return status;
}

/* A shift moves all scores alike, so weights for scaled factors need only be divided by the
 * spreads to suit the file's own. */
static fb_status evolve(lesson *work, fb_error *error)
{
    const fb_queries *train = &work->train.queries;
    const size_t documents = fb_queries_documents(train), factors = train->factors;
    FB_TRY(fb_scaler_fit(&work->scaler, work->scaling.scale,
                         (fb_matrix){train->values, documents, factors}, error));
    if (work->scaler.features) {
        FB_TRY(fb_queries_append(&work->scaled, train, 0, train->count, error));
        fb_scaler_apply(&work->scaler, work->scaled.values, documents);
        train = &work->scaled;
    }
    FB_TRY(fb_rank_learn((const fb_rank_method *)work->info, &work->params, train, &work->settings,
                         &work->history, work->context, error));
    float *weights = work->history.weights;
    for (size_t i = 0; work->scaler.features && i < (work->history.generations + 1) * factors;
         i++) {
        weights[i] = (float)(weights[i] / work->scaler.spread[i % factors]);
        if (!isfinite(weights[i]))
            return FB_FAIL(error, FB_INVALID, "factor %zu varies too little to be scaled",
                           i % factors + 1);
    }
    return FB_OK;
}

/* Chooses the generation, and says in `remark` how good it is. */
static fb_status choose(const lesson *work, size_t *chosen, fb_text *remark, fb_error *error)
{
    const fb_rank_settings *settings = &work->settings;
    const fb_queries *validation = &work->validation.queries;
    double validated = 0;
    *chosen = work->history.generations;
    if (validation->count)
        FB_TRY(fb_rank_validate(&work->history, validation, settings, chosen, &validated, error));
    fb_rank_quality quality;
    FB_TRY(fb_queries_judge(&work->train.queries, fb_rank_weights_at(&work->history, *chosen),
                            settings->cutoff, &quality, error));
    if (settings->fitness == FB_FITNESS_NDCG)
        fb_text_printf(remark, "NDCG@%zu", settings->cutoff);
    else
        fb_text_add(remark, "exact positions");
    fb_text_printf(remark, " at generation %zu: %.4f on %zu training queries", *chosen,
                   fb_rank_quality_as(quality, settings->fitness), work->train.queries.count);
    if (validation->count)
        fb_text_printf(remark, ", %.4f in validation", validated);
    return FB_OK;
}

static fb_status learn(const fb_call *call, lesson *work, fb_text *remark, fb_error *error)
{
    const char *source = call->operands[0], *validation = fb_call_value(call, "validation");
    FB_TRY(read_options(call, work, error));
    FB_TRY(read_file(call, source, NULL, work, &work->train, error));
    fb_rank_weights learned = {work->train.queries.factors,
                               .from_zero = work->train.rows.encoding->index_base == FB_BASE_ZERO};
    if (validation)
        FB_TRY(read_file(call, validation, &learned, work, &work->validation, error));
    const double start = fb_now();
    if (evolve(work, error) != FB_OK) {
        fb_error_prefix(error, "%s", source);
        return error->status;
    }
    const double seconds = fb_now() - start;
    size_t chosen;
    FB_TRY(choose(work, &chosen, remark, error));
    learned.weights = fb_rank_weights_at(&work->history, chosen);
    FB_TRY(fb_rank_weights_save(&learned, fb_text_string(remark), fb_call_value(call, "output"),
                                error));
    if (!fb_call_switch(call, "quiet"))
        fb_cli_note("%s ran %zu generations in %.3g s; %s", work->info->name,
                    work->history.generations, seconds, fb_text_string(remark));
    return FB_OK;
}

fb_status fb_rank_command_learn(const fb_call *call, fb_error *error)
{
    lesson work = {call->context, .scaling = fb_data_options_default()};
    fb_text remark = {0};
    const fb_status status = learn(call, &work, &remark, error);
    fb_text_free(&remark);
    fb_rank_history_free(&work.history);
    fb_scaler_free(&work.scaler);
    fb_queries_free(&work.scaled);
    fb_rank_file_free(&work.train);
    fb_rank_file_free(&work.validation);
    fb_arena_free(&work.arena);
    return status;
}
