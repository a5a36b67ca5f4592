#include "api/public/contexts.h"
#include "api/public/queries.h"
#include "api/public/request.h"

/* A forest's scores are found from each class's rows apart, which are gathered on the host. */
static fb_status predict_from_host(const fb_model *model, fb_matrix queries,
                                   fb_predictions predictions, fb_staging *staging)
{
    fb_model view = *model;
    view.trained.rows = fb_stage_rows(staging, model->trained.rows);
    FB_TRY(staging->status);
    return fb_model_predict(&view, queries, predictions, staging->context, staging->error);
}

static fb_status classify(const fb_model *model, fb_matrix queries, const fb_answers *answers,
                          fb_staging *staging)
{
    FB_TRY(fb_prepare_queries(model, &queries, staging));
    if (answers->margins)
        queries = fb_stage_rows(staging, queries);
    const size_t count = queries.rows, classes = fb_model_classes(model);
    int32_t *labels = fb_stage_output(staging, answers->labels, count, sizeof *labels);
    fb_predictions predictions = {
        .classes = fb_stage_output(staging, answers->classes, count, sizeof(int32_t)),
        .costs = fb_stage_output(staging, answers->costs, count, sizeof(float)),
        .margins = fb_stage_output(staging, answers->margins, count, sizeof(float)),
        .scores = fb_stage_output(staging, answers->scores, count, classes * sizeof(float))};
    FB_TRY(staging->status);
    if (!predictions.classes)
        predictions.classes =
            labels ? labels : fb_arena_alloc(&staging->arena, count, sizeof(int32_t));
    if (!predictions.classes)
        return FB_OUT_OF_MEMORY(staging->error);

    if (predictions.scores && staging->gpu && fb_trained_can(&model->trained, FB_HAS_FOREST))
        FB_TRY(predict_from_host(model, queries, predictions, staging));
    else
        FB_TRY(fb_model_predict(model, queries, predictions, staging->context, staging->error));
    for (size_t q = 0; labels && q < count; q++)
        labels[q] = model->label_values[predictions.classes[q]];
    return FB_OK;
}

fb_status fb_classify(const fb_model *model, fb_matrix queries, const fb_answers *answers,
                      fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(model, error);
    if (queries.rows == 0)
        return FB_OK;
    FB_REFUSE_NULL(queries.values, error);
    FB_REFUSE_NULL(answers, error);
    fb_staging staging = fb_staging_begin(model->trained.method, fb_context_enter(context), error);
    return fb_staging_end(&staging, classify(model, queries, answers, &staging));
}

fb_status fb_predict_costs(fb_model *model, fb_matrix queries, int32_t *labels, float *costs,
                           float *margins, fb_error *error)
{
    if (queries.rows > 0)
        FB_REFUSE_NULL(labels, error);
    const fb_answers answers = {.labels = labels, .costs = costs, .margins = margins};
    return fb_classify(model, queries, &answers, NULL, error);
}

fb_status fb_predict(fb_model *model, fb_matrix queries, int32_t *labels, fb_error *error)
{
    return fb_predict_costs(model, queries, labels, NULL, NULL, error);
}
