#include "api/model.h"

#include "core/memory.h"
#include "learners/opf/margins.h"
#include "learners/opf/predecessors.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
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
    free(model->predecessors);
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

static fb_status train(fb_model *model, const fb_method *method, const fb_params *params,
                       fb_matrix rows, fb_context *context, fb_error *error)
{
    FB_TRY(fb_check_rows(rows, NULL, error));
    FB_TRY(fb_trained_fit(&model->trained, method, params, rows, model->labels, context, error));
    if (method->family == FB_FAMILY_OPF)
        FB_TRY(fb_find_predecessors(&model->trained.forest, &model->predecessors, error));
    return find_label_values(model, error);
}

fb_status fb_model_fit(fb_dataset *dataset, const fb_method *method, const fb_params *params,
                       fb_context *context, fb_model **model, fb_error *error)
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

    const fb_status status = train(fitted, method, params, rows, context, error);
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
    const bool opf = method->family == FB_FAMILY_OPF;
    fb_forest forest = {0};
    if (opf) {
        forest.rows = rows;
        forest.costs = fb_alloc(rows, sizeof *forest.costs);
        forest.labels = fb_alloc(rows, sizeof *forest.labels);
        empty->predecessors = fb_alloc(rows, sizeof *empty->predecessors);
    }
    empty->needs_index = !opf;
    empty->values = fb_alloc(rows, features * sizeof *empty->values);
    empty->labels = fb_alloc(rows, sizeof *empty->labels);
    const bool allocated = empty->values && empty->labels &&
                           (!opf || (forest.costs && forest.labels && empty->predecessors));
    fb_trained_adopt(&empty->trained, method, params, (fb_matrix){empty->values, rows, features},
                     empty->labels, &forest);
    if (!allocated) {
        fb_model_free(empty);
        return FB_OUT_OF_MEMORY(error);
    }
    *model = empty;
    return FB_OK;
}

/* What is wrong with a row, or NULL. */
static const char *row_fault(const fb_model *model, size_t row)
{
    const size_t classes = fb_model_classes(model);
    const fb_forest *forest = &model->trained.forest;
    if ((uint32_t)model->labels[row] >= classes)
        return "a class that has no name";
    if (model->trained.method->family != FB_FAMILY_OPF)
        return NULL;
    if ((uint32_t)forest->labels[row] >= classes)
        return "an assigned class that has no name";
    if (!isfinite(forest->costs[row]) || signbit(forest->costs[row]))
        return "a cost that is negative or not finite";
    if (model->predecessors[row] != FB_NO_ROW && model->predecessors[row] >= forest->rows)
        return "a predecessor that is no row";
    return NULL;
}

fb_status fb_model_complete(fb_model *model, fb_error *error)
{
    const fb_matrix rows = model->trained.rows;
    if (model->encoding->features != rows.features)
        return FB_FAIL(error, FB_INVALID, "its columns make %zu features, but its rows have %zu",
                       model->encoding->features, rows.features);
    FB_TRY(fb_check_rows(rows, NULL, error));
    for (size_t row = 0; row < rows.rows; row++) {
        const char *fault = row_fault(model, row);
        if (fault)
            return FB_FAIL(error, FB_INVALID, "row %zu has %s", row + 1, fault);
    }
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
    if (method->family != trainer->family)
        return FB_FAIL(error, FB_INVALID, "%s cannot use a model of %s; choose %s", method->name,
                       trainer->name,
                       trainer->family == FB_FAMILY_OPF ? "an OPF method" : "a kNN or RSFK method");
    model->trained.method = method;
    return FB_OK;
}

static fb_status build_index(fb_model *model, fb_context *context, fb_error *error)
{
    const fb_trained bare = model->trained;
    fb_trained indexed;
    FB_TRY(fb_trained_fit(&indexed, bare.method, &bare.params, bare.rows, bare.labels, context,
                          error));
    model->trained = indexed;
    model->needs_index = false;
    return FB_OK;
}

static fb_status classify(fb_trained *trained, fb_matrix queries, fb_predictions predictions,
                          fb_context *context, fb_error *error)
{
    fb_neighbor *found = fb_alloc(queries.rows, fb_trained_width(trained) * sizeof *found);
    if (!found)
        return FB_OUT_OF_MEMORY(error);
    fb_status status =
        fb_trained_predict(trained, queries, found, predictions.classes, context, error);
    for (size_t q = 0; status == FB_OK && predictions.costs && q < queries.rows; q++)
        predictions.costs[q] = found[q].distance;
    if (status == FB_OK && predictions.margins)
        status = fb_find_margins(trained, queries, found, predictions.margins, context, error);
    free(found);
    return status;
}

fb_status fb_model_check_costs(const fb_model *model, fb_error *error)
{
    const fb_method *method = model->trained.method;
    if (method->family != FB_FAMILY_OPF)
        return FB_FAIL(error, FB_INVALID, "%s votes, and only OPF models have costs and margins",
                       method->name);
    return FB_OK;
}

fb_status fb_model_predict(fb_model *model, fb_matrix queries, fb_predictions predictions,
                           fb_context *context, fb_error *error)
{
    if (predictions.costs || predictions.margins)
        FB_TRY(fb_model_check_costs(model, error));
    FB_TRY(fb_check_rows(model->trained.rows, &queries, error));
    if (model->needs_index)
        FB_TRY(build_index(model, context, error));
    return classify(&model->trained, queries, predictions, context, error);
}
