/* Saving, loading and describing a model. */
#include "api/model_file.h"
#include "api/param_text.h"
#include "api/public/contexts.h"
#include "api/public/request.h"
#include "api/public/staging.h"

#include <stdio.h>

/* The same model, with its rows on the host for as long as the staging lasts. */
static fb_model seen_from_host(const fb_model *model, fb_staging *staging)
{
    fb_model view = *model;
    if (!model->values)
        view.trained.rows = fb_stage_rows(staging, model->trained.rows);
    return view;
}

fb_status fb_model_save(const fb_model *model, const char *path, fb_error *error)
{
    if (!model || !path)
        return FB_FAIL(error, FB_INVALID, "the model and the path must not be NULL");
    fb_staging staging = fb_staging_begin(model->trained.method, fb_thread_context(), error);
    const fb_model view = seen_from_host(model, &staging);
    return fb_staging_end(&staging,
                          staging.status ? staging.status : fb_model_write(&view, path, error));
}

fb_status fb_model_to_bytes(const fb_model *model, void *bytes, size_t *length, fb_error *error)
{
    FB_REFUSE_NULL(model, error);
    FB_REFUSE_NULL(length, error);
    const size_t room = *length;
    FB_TRY(fb_model_serialize(model, NULL, length, error));
    if (!bytes)
        return FB_OK;
    if (room < *length)
        return FB_FAIL(error, FB_INVALID, "the model takes %zu bytes, and there is room for %zu",
                       *length, room);
    fb_staging staging = fb_staging_begin(model->trained.method, fb_thread_context(), error);
    const fb_model view = seen_from_host(model, &staging);
    return fb_staging_end(&staging, staging.status
                                        ? staging.status
                                        : fb_model_serialize(&view, bytes, length, error));
}

static fb_status settle(fb_model *model, const char *method, const char *params,
                        fb_context *context, fb_error *error)
{
    if (method)
        FB_TRY(fb_model_choose(model, method, error));
    FB_TRY(fb_read_params(model->trained.method, &model->trained.params, params, error));
    FB_TRY(fb_model_check_params(model, error));
    /* A model that cannot run here can still be described and saved; predicting says why not. */
    const fb_status status = fb_model_restore(model, fb_context_enter(context), error);
    return status == FB_NO_MEMORY || status == FB_CANCELLED ? status : FB_OK;
}

static fb_status keep_if_ok(fb_model **model, fb_status status)
{
    if (status != FB_OK) {
        fb_model_free(*model);
        *model = NULL;
    }
    return status;
}

fb_status fb_model_load(const char *path, const char *method, const char *params, fb_model **model,
                        fb_error *error)
{
    FB_REFUSE_NULL(model, error);
    *model = NULL;
    FB_REFUSE_NULL(path, error);
    FB_TRY(fb_model_read(path, model, error));
    return keep_if_ok(model, settle(*model, method, params, NULL, error));
}

fb_status fb_model_from_bytes(const void *bytes, size_t length, const char *method,
                              const char *params, fb_model **model, fb_context *context,
                              fb_error *error)
{
    FB_REFUSE_NULL(model, error);
    *model = NULL;
    FB_REFUSE_NULL(bytes, error);
    FB_TRY(fb_model_parse(bytes, length, model, error));
    return keep_if_ok(model, settle(*model, method, params, context, error));
}

fb_model_info fb_model_describe(const fb_model *model)
{
    if (!model)
        return (fb_model_info){0};
    const fb_trained *trained = &model->trained;
    fb_model_info info = {.method = trained->method->info.name,
                          .rows = trained->rows,
                          .classes = fb_model_classes(model),
                          .labels = model->label_values,
                          .row_classes = trained->labels,
                          .strengths = trained->own.strengths,
                          .chosen_k = trained->report.k,
                          .warning = trained->report.warning};
    fb_text params = {0};
    fb_params_write_text(trained->method, &trained->params, &params);
    snprintf(info.params, sizeof info.params, "%s", fb_text_string(&params));
    fb_text_free(&params);
    return info;
}

size_t fb_model_features(const fb_model *model)
{
    return model ? model->trained.rows.features : 0;
}

const char *fb_model_feature_name(const fb_model *model, size_t feature)
{
    for (size_t j = 0; model && j < model->encoding->column_count; j++) {
        const fb_encoded_column *column = &model->encoding->columns[j];
        if (feature < fb_column_features(column))
            return column->role == FB_COLUMN_NUMBER ? column->name : NULL;
        feature -= fb_column_features(column);
    }
    return NULL;
}

const char *fb_model_label_name(const fb_model *model, int32_t label)
{
    size_t low = 0, high = model ? fb_model_classes(model) : 0;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (model->label_values[middle] == label)
            return fb_model_class_name(model, middle);
        if (model->label_values[middle] < label)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}
