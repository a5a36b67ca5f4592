#include "studies/classify/classify.h"

#include "core/clock.h"
#include "core/random.h"
#include "core/threads.h"
#include "data/write/write.h"
#include "methods/trained.h"
#include "metric/check.h"
#include "studies/checks/checks.h"
#include "studies/classify/scores.h"
#include "studies/common/inputs.h"
#include "studies/external/external.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRAIN_ROWS,
    TEST_ROWS,
    TRAIN_S,
    PREDICT_S,
    ACCURACY,
    BALANCED_ACCURACY,
    OPF_ACCURACY,
    ERRORS,
    TRAIN_KERNEL_S,
    PREDICT_KERNEL_S,
    MST_WEIGHT,
    PROTOTYPES,
    COST_SUM
};

const fb_column fb_classify_columns[] = {
    [TRAIN_ROWS] = {"train_rows", "Training rows", FB_NUMBER, FB_LAST_VALUE},
    [TEST_ROWS] = {.name = "test_rows"},
    [TRAIN_S] = {"train_s", "Training time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [PREDICT_S] = {"predict_s", "Prediction time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [ACCURACY] = {"accuracy", "Accuracy", FB_FRACTION, FB_LAST_VALUE},
    [BALANCED_ACCURACY] = {"balanced_accuracy", "Balanced accuracy", FB_FRACTION, FB_LAST_VALUE},
    [OPF_ACCURACY] = {"opf_accuracy", "OPF accuracy", FB_FRACTION, FB_LAST_VALUE},
    [ERRORS] = {.name = "errors"},
    [TRAIN_KERNEL_S] = {"train_kernel_s", "Kernel time in training", FB_SECONDS, FB_MEDIAN},
    [PREDICT_KERNEL_S] = {"predict_kernel_s", "Kernel time in prediction", FB_SECONDS, FB_MEDIAN},
    [MST_WEIGHT] = {.name = "mst_weight"},
    [PROTOTYPES] = {.name = "prototypes"},
    [COST_SUM] = {.name = "cost_sum"},
    {0},
};

static fb_status check_values(const fb_dataset *train, const fb_dataset *test, fb_error *error)
{
    const fb_matrix queries = fb_dataset_matrix(test);
    return fb_check_rows(FB_EUCLIDEAN, fb_dataset_matrix(train), test->rows ? &queries : NULL,
                         error);
}

fb_status fb_classify_accepts(const fb_dataset *dataset, const fb_dataset *test, fb_scale scale,
                              fb_error *error)
{
    if (!dataset->labels || (test->rows && !test->labels))
        return FB_FAIL(error, FB_INVALID,
                       "the %s have no labels; name their column with `label`, or their file "
                       "with `%s`",
                       dataset->labels ? "test rows" : "rows",
                       dataset->labels ? "test_labels" : "labels");
    /* Scaled rows are checked split by split. */
    return scale == FB_SCALE_NONE ? check_values(dataset, test, error) : FB_OK;
}

/* All splits of a data set have the same size in all, so the buffers are made once. */
static fb_status make_room(fb_classifying *state, size_t rows, size_t features, fb_error *error)
{
    if (rows == state->train.rows + state->test.rows && features == state->train.features)
        return FB_OK;
    fb_classify_release(state);
    state->values = fb_alloc(rows, features * sizeof *state->values);
    state->labels = fb_alloc(rows, sizeof *state->labels);
    return state->values && state->labels ? FB_OK : FB_OUT_OF_MEMORY(error);
}

typedef struct {
    fb_selection from;
    float *values;
    int32_t *labels;
} row_copy;

static void copy_some_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_copy *copy = state;
    const fb_dataset *dataset = copy->from.dataset;
    for (size_t i = first; i < end; i++) {
        const size_t row = copy->from.numbers ? copy->from.numbers[i] : i;
        memcpy(copy->values + i * dataset->features, dataset->values + row * dataset->features,
               dataset->features * sizeof *copy->values);
        copy->labels[i] = dataset->labels ? dataset->labels[row] : 0;
    }
}

static fb_dataset copy_rows(fb_selection from, size_t features, float *values, int32_t *labels)
{
    fb_parallel_for((fb_threads){NULL, fb_thread_count(0)}, from.count, 4 * fb_grain(features),
                    copy_some_rows, &(row_copy){from, values, labels});
    return (fb_dataset){.rows = from.count,
                        .features = features,
                        .values = values,
                        .labels = labels,
                        .classes = from.dataset->classes};
}

fb_status fb_classify_gather(fb_classifying *state, fb_selection train, fb_selection test,
                             fb_scale scale, fb_error *error)
{
    const size_t features = train.dataset->features;
    FB_TRY(make_room(state, train.count + test.count, features, error));
    state->train = copy_rows(train, features, state->values, state->labels);
    state->test = copy_rows(test, features, state->values + train.count * features,
                            state->labels + train.count);
    if (scale == FB_SCALE_NONE)
        return FB_OK;
    FB_TRY(fb_dataset_scale(scale, &state->train, &state->test, error));
    return check_values(&state->train, &state->test, error);
}

static void poison_answers(fb_classifying *state)
{
    if (state->found)
        fb_poison(state->found,
                  state->test.rows * fb_trained_width(&state->trained) * sizeof *state->found);
    fb_poison(state->predicted, state->test.rows * sizeof *state->predicted);
}

/* The next model is likely to get this one's memory. */
void fb_classify_poison(void *opaque)
{
    fb_classifying *state = opaque;
    poison_answers(state);
    const fb_trained *trained = &state->trained;
    fb_word_array arrays[FB_CODEC_ARRAYS];
    const bool listed =
        trained->state && trained->learner->file && trained->learner->file->list_arrays;
    for (size_t i = listed ? trained->learner->file->list_arrays(trained, arrays) : 0; i-- > 0;)
        fb_poison(arrays[i].words, arrays[i].count * sizeof(uint32_t));
}

static fb_status train(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                       fb_error *error)
{
    const fb_method *method;
    FB_TRY(fb_method_find(cell->variant.algorithm, &method, error));
    const double start = fb_now();
    FB_TRY(fb_trained_fit(&state->trained, method, &cell->variant.values,
                          fb_dataset_matrix(&state->train), state->train.labels, cell->context,
                          error));
    outcome->values[TRAIN_S] = fb_now() - start;
    const fb_trace trace = fb_context_take_trace(cell->context);
    if (method->info.gpu)
        outcome->values[TRAIN_KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "train", &trace);
    return FB_OK;
}

static fb_status predict(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                         fb_error *error)
{
    const fb_matrix queries = fb_dataset_matrix(&state->test);
    state->found = fb_alloc(queries.rows, fb_trained_width(&state->trained) * sizeof *state->found);
    state->predicted = fb_alloc(queries.rows, sizeof *state->predicted);
    if (!state->found || !state->predicted)
        return FB_OUT_OF_MEMORY(error);
    poison_answers(state);
    const double start = fb_now();
    FB_TRY(fb_trained_predict(&state->trained, queries, state->found, state->predicted,
                              cell->context, error));
    outcome->values[PREDICT_S] = fb_now() - start;
    const fb_trace trace = fb_context_take_trace(cell->context);
    if (cell->variant.gpu)
        outcome->values[PREDICT_KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "predict", &trace);
    return FB_OK;
}

static fb_status run_command(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                             fb_error *error)
{
    state->predicted = fb_alloc_zero(state->test.rows, sizeof *state->predicted);
    if (!state->predicted)
        return FB_OUT_OF_MEMORY(error);
    fb_external_times times;
    FB_TRY(fb_external_classify(cell, fb_dataset_matrix(&state->train), state->train.labels,
                                fb_dataset_matrix(&state->test), state->predicted, &times, outcome,
                                error));
    outcome->values[TRAIN_S] = times.train_s;
    if (state->test.rows)
        outcome->values[PREDICT_S] = times.predict_s;
    return FB_OK;
}

fb_status fb_classify_measure(void *opaque, const fb_cell *cell, fb_outcome *outcome,
                              fb_error *error)
{
    fb_classifying *state = opaque;
    outcome->values[TRAIN_ROWS] = (double)state->train.rows;
    outcome->values[TEST_ROWS] = (double)state->test.rows;
    if (fb_variant_is_external(&cell->variant))
        return run_command(state, cell, outcome, error);
    FB_TRY(train(state, cell, outcome, error));
    return state->test.rows ? predict(state, cell, outcome, error) : FB_OK;
}

static fb_status verify(const fb_classifying *state, uint64_t seed, fb_outcome *outcome,
                        fb_error *error)
{
    const fb_trained *trained = &state->trained;
    const fb_matrix queries = fb_dataset_matrix(&state->test);
    if (fb_method_is_reference(trained->method))
        fb_outcome_reference(outcome);
    if (fb_trained_can(trained, FB_FINDS_NEIGHBORS))
        return fb_check_neighbors(trained->rows, &queries, trained->params.k, state->found,
                                  trained->method->agreement != FB_APPROXIMATE, seed, outcome,
                                  error);
    fb_forest_facts facts;
    FB_TRY(fb_check_forest(trained, queries, state->found, seed, &facts, outcome, error));
    outcome->values[MST_WEIGHT] = facts.mst_weight;
    outcome->values[PROTOTYPES] = (double)facts.prototypes;
    outcome->values[COST_SUM] = facts.cost_sum;
    return FB_OK;
}

fb_status fb_classify_check(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const fb_classifying *state = opaque;
    const uint64_t seed = fb_seed_for(fb_seed_for(cell->seed, cell->round), state->train.rows);
    if (!fb_variant_is_external(&cell->variant))
        FB_TRY(verify(state, seed, outcome, error));
    const size_t classes = fb_max_size(state->train.classes, state->test.classes);
    for (size_t q = 0; q < state->test.rows; q++) {
        if ((size_t)state->predicted[q] >= classes)
            fb_outcome_wrong(outcome, "query %zu got a class that does not exist", q);
    }
    if (state->test.rows == 0 || *outcome->wrong)
        return FB_OK;
    fb_scores scores;
    FB_TRY(
        fb_score(state->test.labels, state->predicted, state->test.rows, classes, &scores, error));
    outcome->values[ACCURACY] = scores.accuracy;
    outcome->values[BALANCED_ACCURACY] = scores.balanced_accuracy;
    outcome->values[OPF_ACCURACY] = scores.opf_accuracy;
    outcome->values[ERRORS] = (double)scores.errors;
    return FB_OK;
}

void fb_classify_discard(void *opaque)
{
    fb_classifying *state = opaque;
    fb_trained_free(&state->trained);
    free(state->found);
    free(state->predicted);
    state->found = NULL;
    state->predicted = NULL;
}

void fb_classify_release(void *opaque)
{
    fb_classifying *state = opaque;
    fb_classify_discard(state);
    free(state->values);
    free(state->labels);
    *state = (fb_classifying){0};
}

static fb_status export_part(fb_dataset part, const char *name, const char *folder,
                             const char *format, fb_error *error)
{
    if (part.rows == 0)
        return FB_OK;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.%s", folder, name, format);
    FB_TRY(fb_dataset_write(&part, path, format, error));
    if (!strstr(format, "vecs"))
        return FB_OK;
    snprintf(path, sizeof path, "%s/%s-labels.txt", folder, name);
    return fb_labels_write(&part, path, error);
}

fb_status fb_classify_export(const fb_classifying *state, const fb_part *dataset,
                             const char *folder, const char *format, fb_error *error)
{
    fb_arena arena = {0};
    fb_dataset training = state->train, test = state->test;
    training.class_names = test.class_names = fb_parts_class_names(dataset, &arena);
    fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error)
                                    : export_part(training, "train", folder, format, error);
    if (status == FB_OK)
        status = export_part(test, "test", folder, format, error);
    fb_arena_free(&arena);
    return status;
}
