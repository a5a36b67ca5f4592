/* The functions of forestbench.h: they check what a caller passes, and copy what must be kept. */
#include "api/model_file.h"
#include "api/param_text.h"
#include "api/search.h"
#include "api/thread_context.h"
#include "core/memory.h"
#include "launch/launch.h"
#include "metric/check.h"

#include <stdlib.h>

#define REFUSE_NULL(pointer, error)                                                                \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FB_FAIL((error), FB_INVALID, "%s must not be NULL", #pointer);                  \
    } while (0)

const char *fb_version(void)
{
    return FB_VERSION;
}

static fb_status read_params(const fb_method *method, fb_params *params, const char *text,
                             fb_error *error)
{
    FB_TRY(fb_params_read_text(method, params, text, error));
    if (fb_launch_wanted(params))
        return FB_FAIL(error, FB_INVALID,
                       "the library runs in one process; the forestbench program starts ranks");
    return fb_method_check(&method->info, params, error);
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    void *copy = fb_alloc(count, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static fb_status copy_dataset(fb_matrix rows, const int32_t *labels, fb_dataset *dataset,
                              fb_error *error)
{
    dataset->rows = rows.rows;
    dataset->features = rows.features;
    dataset->values = copy_of(rows.values, rows.rows, rows.features * sizeof *rows.values);
    dataset->labels = copy_of(labels, rows.rows, sizeof *labels);
    if (!dataset->values || !dataset->labels)
        return FB_OUT_OF_MEMORY(error);
    return fb_encode_integer_labels(dataset->labels, rows.rows, rows.features, &dataset->encoding,
                                    error);
}

fb_status fb_train(const char *method, const char *params, fb_matrix rows, const int32_t *labels,
                   fb_model **model, fb_error *error)
{
    REFUSE_NULL(model, error);
    *model = NULL;
    REFUSE_NULL(method, error);
    REFUSE_NULL(rows.values, error);
    REFUSE_NULL(labels, error);
    const fb_method *chosen;
    fb_params settings = fb_params_default();
    FB_TRY(fb_method_find(method, &chosen, error));
    FB_TRY(read_params(chosen, &settings, params, error));
    FB_TRY(fb_check_shape(rows, NULL, error));

    fb_dataset dataset = {0};
    fb_status status = copy_dataset(rows, labels, &dataset, error);
    if (status == FB_OK)
        status = fb_model_fit(&dataset, chosen, &settings, fb_thread_context(), model, error);
    fb_dataset_free(&dataset);
    return status;
}

/* Does to the queries what the reader did to the training rows. `scaled` stays NULL if that was
 * nothing, or if they have the wrong width, which the model then refuses. */
static fb_status scale_queries(const fb_model *model, fb_matrix queries, float **scaled,
                               fb_error *error)
{
    const fb_encoding *encoding = model->encoding;
    if (!fb_model_rescales(model) || queries.features != encoding->features)
        return FB_OK;
    float *values = copy_of(queries.values, queries.rows, queries.features * sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < queries.rows * queries.features; i++)
        values[i] = (float)(values[i] / encoding->divide);
    fb_scaler_apply(&encoding->scaler, values, queries.rows);
    *scaled = values;
    return FB_OK;
}

fb_status fb_predict_costs(fb_model *model, fb_matrix queries, int32_t *labels, float *costs,
                           float *margins, fb_error *error)
{
    REFUSE_NULL(model, error);
    if (queries.rows == 0)
        return FB_OK;
    REFUSE_NULL(queries.values, error);
    REFUSE_NULL(labels, error);
    float *scaled = NULL;
    FB_TRY(scale_queries(model, queries, &scaled, error));
    if (scaled)
        queries.values = scaled;

    const fb_predictions predictions = {labels, costs, margins, NULL};
    const fb_status status =
        fb_model_predict(model, queries, predictions, fb_thread_context(), error);
    for (size_t q = 0; status == FB_OK && q < queries.rows; q++)
        labels[q] = model->label_values[labels[q]];
    free(scaled);
    return status;
}

fb_status fb_predict(fb_model *model, fb_matrix queries, int32_t *labels, fb_error *error)
{
    return fb_predict_costs(model, queries, labels, NULL, NULL, error);
}

fb_status fb_neighbors(const char *method, const char *params, fb_matrix base,
                       const fb_matrix *queries, size_t k, fb_neighbor *found, fb_error *error)
{
    if (queries && queries->rows == 0)
        return FB_OK;
    REFUSE_NULL(method, error);
    REFUSE_NULL(base.values, error);
    REFUSE_NULL(found, error);
    if (queries)
        REFUSE_NULL(queries->values, error);
    const fb_method *chosen;
    fb_params settings = fb_params_default();
    settings.k = k;
    FB_TRY(fb_search_method_find(method, &chosen, error));
    FB_TRY(fb_search_check(base, queries, k, error));
    FB_TRY(read_params(chosen, &settings, params, error));
    if (settings.k != k)
        return FB_FAIL(error, FB_INVALID, "the parameters set another k than the argument, %zu", k);
    return fb_search_once(chosen, &settings, base, queries, found, fb_thread_context(), error);
}

fb_status fb_model_load(const char *path, const char *method, const char *params, fb_model **model,
                        fb_error *error)
{
    REFUSE_NULL(model, error);
    *model = NULL;
    REFUSE_NULL(path, error);
    fb_model *loaded;
    FB_TRY(fb_model_read(path, &loaded, error));
    fb_status status = method ? fb_model_choose(loaded, method, error) : FB_OK;
    if (status == FB_OK)
        status = read_params(loaded->trained.method, &loaded->trained.params, params, error);
    /* A model that cannot run here can still be described and saved; predicting says why not. */
    if (status == FB_OK && fb_model_restore(loaded, fb_thread_context(), error) == FB_NO_MEMORY)
        status = FB_NO_MEMORY;
    if (status == FB_OK)
        *model = loaded;
    else
        fb_model_free(loaded);
    return status;
}

size_t fb_model_features(const fb_model *model)
{
    return model ? model->trained.rows.features : 0;
}

const char *fb_model_label_name(const fb_model *model, int32_t label)
{
    for (size_t c = 0; model && c < fb_model_classes(model); c++) {
        if (model->label_values[c] == label)
            return fb_model_class_name(model, c);
    }
    return NULL;
}
