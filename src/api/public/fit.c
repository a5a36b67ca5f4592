#include "api/public/request.h"
#include "api/public/staging.h"
#include "metric/check.h"

#include <inttypes.h>
#include <stdlib.h>

static fb_status name_classes(fb_model *model, const fb_training *data, size_t count,
                              fb_error *error)
{
    const size_t features = data->rows.features;
    if (!data->class_names)
        return fb_encode_integer_labels(model->labels, count, features, &model->encoding, error);
    size_t classes = 0;
    while (data->class_names[classes])
        classes++;
    for (size_t i = 0; i < count; i++) {
        if ((uint32_t)model->labels[i] >= classes)
            return FB_FAIL(error, FB_INVALID, "the label %" PRId32 " has none of the %zu names",
                           model->labels[i], classes);
    }
    return fb_encoding_plain(features, (char *const *)data->class_names, classes, &model->encoding,
                             error);
}

/* The evaluation rows' labels follow the training rows', so that both are numbered alike. */
static fb_status keep_labels(fb_model *model, const fb_training *data, fb_staging *staging)
{
    if (!data->labels)
        return fb_encoding_plain(data->rows.features, NULL, 0, &model->encoding, staging->error);
    const size_t rows = data->rows.rows, further = data->evaluation.rows, size = sizeof(int32_t);
    const int32_t *own = fb_stage_input(staging, data->labels, rows, size);
    const int32_t *others = fb_stage_input(staging, data->evaluation_labels, further, size);
    FB_TRY(staging->status);
    model->labels = fb_alloc(rows + further, size);
    if (!model->labels)
        return FB_OUT_OF_MEMORY(staging->error);
    memcpy(model->labels, own, rows * size);
    if (further)
        memcpy(model->labels + rows, others, further * size);
    return name_classes(model, data, rows + further, staging->error);
}

static fb_status name_features(fb_encoding *encoding, const char *const *names, fb_error *error)
{
    for (size_t j = 0; names && j < encoding->column_count; j++) {
        if (names[j] && !(encoding->columns[j].name = strdup(names[j])))
            return FB_OUT_OF_MEMORY(error);
    }
    return FB_OK;
}

static fb_status train(fb_model *model, const fb_request *request, const fb_training *data,
                       fb_staging *staging)
{
    FB_TRY(keep_labels(model, data, staging));
    FB_TRY(name_features(model->encoding, data->feature_names, staging->error));
    fb_matrix rows = data->rows;
    const bool unreachable =
        fb_is_on_gpu(staging, rows.values) && !fb_works_in_place(request->method, &request->params);
    if (data->keeping != FB_BORROW_ROWS || unreachable)
        rows.values = model->values =
            fb_copy_to_host(staging, rows.values, rows.rows, rows.features * sizeof(float));
    const bool evaluates = data->evaluation.values;
    const fb_extra_rows extra = {
        fb_stage_rows(staging, evaluates ? data->evaluation : data->unlabelled),
        evaluates ? model->labels + rows.rows : NULL};
    FB_TRY(staging->status);
    return fb_model_train(model, request->method, &request->params, rows,
                          extra.rows.values ? &extra : NULL, request->context, staging->error);
}

fb_status fb_request_fit(const fb_request *request, const fb_training *data, fb_model **model,
                         fb_error *error)
{
    const fb_matrix rows = data->rows;
    FB_REFUSE_NULL(rows.values, error);
    FB_TRY(fb_check_shape(rows, NULL, error));
    fb_model *fitted = calloc(1, sizeof *fitted);
    if (!fitted)
        return FB_OUT_OF_MEMORY(error);
    fb_staging staging = fb_staging_begin(request->method, request->context, error);
    const fb_status status = fb_staging_end(&staging, train(fitted, request, data, &staging));
    if (status == FB_OK)
        *model = fitted;
    else
        fb_model_free(fitted);
    return status;
}

static fb_status check_training(const fb_training *data, fb_error *error)
{
    FB_REFUSE_NULL(data, error);
    FB_REFUSE_NULL(data->labels, error);
    if (data->evaluation.rows) {
        FB_REFUSE_NULL(data->evaluation.values, error);
        FB_REFUSE_NULL(data->evaluation_labels, error);
        FB_TRY(fb_check_shape(data->evaluation, NULL, error));
    }
    if (data->unlabelled.rows)
        FB_REFUSE_NULL(data->unlabelled.values, error);
    if (data->evaluation.values && data->unlabelled.values)
        return FB_FAIL(error, FB_INVALID, "no learner takes both evaluation and unlabelled rows");
    return FB_OK;
}

fb_status fb_fit(const char *method, const char *params, const fb_training *data, fb_model **model,
                 fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(model, error);
    *model = NULL;
    FB_TRY(check_training(data, error));
    fb_request request;
    FB_TRY(fb_request_read(&request, method, params, context, error));
    if (request.params.algorithm)
        return FB_FAIL(error, FB_INVALID, "'algorithm' is a parameter of fb_cluster");
    return fb_request_fit(&request, data, model, error);
}

fb_status fb_train(const char *method, const char *params, fb_matrix rows, const int32_t *labels,
                   fb_model **model, fb_error *error)
{
    return fb_fit(method, params, &(fb_training){.rows = rows, .labels = labels}, model, NULL,
                  error);
}
