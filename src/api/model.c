#include "api/model.h"

#include "core/memory.h"
#include "learners/opf/margins.h"
#include "metric/check.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void fb_model_free(fb_model *model)
{
    if (!model)
        return;
    fb_trained_free(&model->trained);
    fb_encoding_free(model->encoding);
    free(model->values);
    free(model->labels);
    free(model->label_values);
    free(model);
}

static bool parse_label(const char *name, int32_t *value)
{
    char *end;
    errno = 0;
    const long long number = strtoll(name, &end, 10);
    *value = (int32_t)number;
    return end > name && !*end && !errno && number == *value;
}

static fb_status find_label_values(fb_model *model, fb_error *error)
{
    const size_t classes = fb_model_classes(model);
    int32_t *values = model->label_values = fb_alloc(classes, sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(error);
    bool integers = true;
    for (size_t c = 0; integers && c < classes; c++) {
        integers = parse_label(fb_model_class_name(model, c), &values[c]) &&
                   (c == 0 || values[c - 1] < values[c]);
    }
    for (size_t c = 0; !integers && c < classes; c++)
        values[c] = (int32_t)c;
    return FB_OK;
}

static fb_status name_clusters(fb_model *model, fb_error *error)
{
    fb_dictionary *names = &model->encoding->classes;
    fb_dictionary_free(names);
    for (size_t c = 0; c < model->trained.classes; c++) {
        char name[24];
        if (fb_dictionary_add(names, name, (size_t)snprintf(name, sizeof name, "%zu", c)) < 0)
            return FB_OUT_OF_MEMORY(error);
    }
    return FB_OK;
}

fb_status fb_model_train(fb_model *model, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const fb_extra_rows *extra, fb_context *context,
                         fb_error *error)
{
    fb_trained *trained = &model->trained;
    FB_TRY(
        fb_trained_fit_with(trained, method, params, rows, model->labels, extra, context, error));
    model->metric = params->metric;
    if (trained->own.values) {
        free(model->values);
        model->values = NULL;
    }
    if (fb_trained_can(trained, FB_CLUSTERS))
        FB_TRY(name_clusters(model, error));
    trained->classes = fb_model_classes(model);
    return find_label_values(model, error);
}

fb_status fb_model_fit(fb_dataset *dataset, const fb_method *method, const fb_params *params,
                       fb_context *context, fb_model **model, fb_error *error)
{
    return fb_model_fit_with(dataset, NULL, method, params, context, model, error);
}

fb_status fb_model_fit_with(fb_dataset *dataset, const fb_extra_rows *extra,
                            const fb_method *method, const fb_params *params, fb_context *context,
                            fb_model **model, fb_error *error)
{
    *model = NULL;
    fb_model *fitted = calloc(1, sizeof *fitted);
    if (!fitted)
        return FB_OUT_OF_MEMORY(error);
    const fb_matrix rows = fb_dataset_matrix(dataset);
    fitted->values = dataset->values;
    fitted->labels = dataset->labels;
    fitted->encoding = dataset->encoding;
    dataset->values = NULL;
    dataset->labels = NULL;
    dataset->encoding = NULL;

    const fb_status status = fb_model_train(fitted, method, params, rows, extra, context, error);
    if (status == FB_OK)
        *model = fitted;
    else
        fb_model_free(fitted);
    return status;
}

fb_status fb_model_new(const fb_method *method, const fb_params *params, size_t rows,
                       size_t features, fb_model **model, fb_error *error)
{
    fb_model *empty = calloc(1, sizeof *empty);
    if (!empty)
        return FB_OUT_OF_MEMORY(error);
    empty->metric = params->metric;
    empty->values = fb_alloc(rows, features * sizeof *empty->values);
    empty->labels = fb_alloc(rows, sizeof *empty->labels);
    empty->trained = (fb_trained){method, fb_method_learner(method, params), *params,
                                  .rows = {empty->values, rows, features}, .labels = empty->labels};
    const fb_model_codec *file = &empty->trained.learner->predictor->file;
    fb_status status = empty->values && empty->labels ? FB_OK : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK && file->allocate)
        status = file->allocate(&empty->trained, error);
    if (status == FB_OK)
        *model = empty;
    else
        fb_model_free(empty);
    return status;
}

fb_status fb_model_complete(fb_model *model, fb_error *error)
{
    const fb_matrix rows = model->trained.rows;
    if (model->encoding->features != rows.features)
        return FB_FAIL(error, FB_INVALID, "its columns make %zu features, but its rows have %zu",
                       model->encoding->features, rows.features);
    FB_TRY(fb_check_rows(&fb_metrics[model->trained.params.metric], rows, NULL, error));
    model->trained.classes = fb_model_classes(model);
    for (size_t row = 0; row < rows.rows; row++) {
        if ((uint32_t)model->labels[row] >= model->trained.classes)
            return FB_FAIL(error, FB_INVALID, "row %zu has a class that has no name", row + 1);
    }
    const fb_model_codec *file = &model->trained.learner->predictor->file;
    if (file->check)
        FB_TRY(file->check(&model->trained, error));
    return find_label_values(model, error);
}

static int compare_labels(const void *a, const void *b)
{
    const int32_t first = *(const int32_t *)a, second = *(const int32_t *)b;
    return (first > second) - (first < second);
}

/* Sorts the labels, drops the repeats, and returns how many are left. */
static size_t keep_distinct(int32_t *labels, size_t count)
{
    qsort(labels, count, sizeof *labels, compare_labels);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || labels[kept - 1] != labels[i])
            labels[kept++] = labels[i];
    }
    return kept;
}

static fb_status name_classes(const int32_t *values, size_t classes, size_t features,
                              fb_encoding **encoding, fb_error *error)
{
    fb_arena arena = {0};
    char **names = fb_arena_alloc(&arena, classes, sizeof *names);
    for (size_t c = 0; names && c < classes; c++) {
        char name[16];
        snprintf(name, sizeof name, "%" PRId32, values[c]);
        names[c] = fb_arena_string(&arena, name);
    }
    const fb_status status = arena.failed
                                 ? FB_OUT_OF_MEMORY(error)
                                 : fb_encoding_plain(features, names, classes, encoding, error);
    fb_arena_free(&arena);
    return status;
}

fb_status fb_encode_integer_labels(int32_t *labels, size_t rows, size_t features,
                                   fb_encoding **encoding, fb_error *error)
{
    int32_t *values = fb_alloc(rows, sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(error);
    memcpy(values, labels, rows * sizeof *values);
    const size_t classes = keep_distinct(values, rows);
    for (size_t row = 0; row < rows; row++) {
        const int32_t *found =
            bsearch(&labels[row], values, classes, sizeof *values, compare_labels);
        labels[row] = (int32_t)(found - values);
    }
    const fb_status status = name_classes(values, classes, features, encoding, error);
    free(values);
    return status;
}

fb_status fb_model_choose(fb_model *model, const char *method_name, fb_error *error)
{
    const fb_method *trainer = model->trained.method, *method;
    FB_TRY(fb_method_find(method_name, &method, error));
    const fb_predictor *predictor = model->trained.learner->predictor;
    if (fb_method_learner(method, &model->trained.params)->predictor != predictor)
        return FB_FAIL(error, FB_INVALID, "%s cannot use a model of %s; choose %s",
                       method->info.name, trainer->info.name, predictor->file.users);
    model->trained.method = method;
    return FB_OK;
}

fb_status fb_model_check_params(const fb_model *model, fb_error *error)
{
    const fb_trained *trained = &model->trained;
    const fb_learner *named = fb_method_learner(trained->method, &trained->params);
    if (named->predictor != trained->learner->predictor)
        return FB_FAIL(error, FB_INVALID, "the model was made by %s, and cannot become one of %s",
                       trained->learner->name, named->name);
    if (trained->params.metric != model->metric)
        return FB_FAIL(error, FB_INVALID,
                       "the model was trained under the metric %s; train another for %s",
                       fb_metric_name(model->metric), fb_metric_name(trained->params.metric));
    return fb_learner_check_predicts(named, error);
}

fb_status fb_model_restore(fb_model *model, fb_context *context, fb_error *error)
{
    model->unusable.status = fb_trained_restore(&model->trained, context, &model->unusable);
    if (error && model->unusable.status != FB_OK)
        *error = model->unusable;
    return model->unusable.status;
}

static fb_status classify(const fb_trained *trained, fb_matrix queries, fb_predictions predictions,
                          fb_context *context, fb_error *error)
{
    fb_neighbor *found = fb_alloc(queries.rows, fb_trained_width(trained) * sizeof *found);
    if (!found)
        return FB_OUT_OF_MEMORY(error);
    fb_status status =
        predictions.margins
            ? fb_predict_with_margins(trained, queries, found, predictions.classes,
                                      predictions.margins, context, error)
            : fb_trained_predict(trained, queries, found, predictions.classes, context, error);
    for (size_t q = 0; status == FB_OK && predictions.costs && q < queries.rows; q++)
        predictions.costs[q] = found[q].distance;
    if (status == FB_OK && predictions.scores)
        status = fb_trained_score(trained, queries, found, predictions.classes, predictions.scores,
                                  context, error);
    free(found);
    return status;
}

fb_status fb_model_check_costs(const fb_model *model, fb_error *error)
{
    const fb_trained *trained = &model->trained;
    if (fb_trained_can(trained, FB_FINDS_NEIGHBORS))
        return FB_FAIL(error, FB_INVALID, "%s votes, and only OPF models have costs and margins",
                       trained->method->info.name);
    if (!fb_trained_can(trained, FB_HAS_FOREST))
        return FB_FAIL(error, FB_INVALID,
                       "this model goes by densities, and has scores but no costs or margins");
    return FB_OK;
}

fb_status fb_model_predict(const fb_model *model, fb_matrix queries, fb_predictions predictions,
                           fb_context *context, fb_error *error)
{
    FB_TRY(fb_model_check_params(model, error));
    if (predictions.costs || predictions.margins)
        FB_TRY(fb_model_check_costs(model, error));
    if (model->unusable.status != FB_OK)
        return FB_FAIL(error, model->unusable.status, "%s", model->unusable.message);
    return classify(&model->trained, queries, predictions, context, error);
}
