/* The training and test rows of a cell. */
#include "studies/classify/classify.h"

#include "core/threads.h"
#include "data/refit.h"
#include "data/write/write.h"
#include "metric/check.h"
#include "metric/distance.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fb_status check_values(const fb_dataset *train, const fb_dataset *test, fb_error *error)
{
    const fb_matrix queries = fb_dataset_matrix(test);
    return fb_check_rows(FB_EUCLIDEAN, fb_dataset_matrix(train), test->rows ? &queries : NULL,
                         error);
}

fb_status fb_classify_accepts(const fb_source *source, const fb_dataset *dataset,
                              const fb_dataset *test, fb_scale scale, fb_error *error)
{
    if (!dataset->labels || (test->rows && !test->labels))
        return FB_FAIL(error, FB_INVALID,
                       "the %s have no labels; name their column with `label`, or their file "
                       "with `%s`",
                       dataset->labels ? "test rows" : "rows",
                       dataset->labels ? "test_labels" : "labels");
    /* Scaled rows are checked split by split. */
    return scale == FB_SCALE_NONE ? fb_source_check_rows(source, dataset, test, error) : FB_OK;
}

/* All splits of a data set have the same size in all, so the buffers are made once. */
static fb_status make_room(fb_classifying *state, size_t rows, size_t features, fb_error *error)
{
    if (rows == state->train.rows + state->test.rows && features == state->train.features)
        return FB_OK;
    fb_classify_release(state);
    state->values = fb_alloc(rows, features * sizeof *state->values);
    state->labels = fb_alloc(rows, sizeof *state->labels);
    state->test_numbers = fb_alloc(rows, sizeof *state->test_numbers);
    return state->values && state->labels && state->test_numbers ? FB_OK : FB_OUT_OF_MEMORY(error);
}

typedef struct {
    fb_selection from;
    const fb_selection *columns; /* of a precomputed matrix, or NULL */
    float *values;
    int32_t *labels;
} row_copy;

static size_t selected(fb_selection selection, size_t i)
{
    return selection.numbers ? selection.numbers[i] : i;
}

/* A pair keeps one distance, whichever of its rows comes first in the selection. */
static void copy_distances(const fb_dataset *dataset, size_t row, fb_selection columns, float *copy)
{
    const fb_matrix matrix = fb_dataset_matrix(dataset);
    const fb_query query = fb_query_at(matrix, row, dataset->values == columns.dataset->values);
    for (size_t j = 0; j < columns.count; j++)
        copy[j] = fb_query_distance(FB_METRIC_precomputed, matrix, query, selected(columns, j));
}

static void copy_some_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_copy *copy = state;
    const fb_dataset *dataset = copy->from.dataset;
    for (size_t i = first; i < end; i++) {
        const size_t row = selected(copy->from, i);
        if (copy->columns)
            copy_distances(dataset, row, *copy->columns, copy->values + i * copy->columns->count);
        else
            memcpy(copy->values + i * dataset->features, dataset->values + row * dataset->features,
                   dataset->features * sizeof *copy->values);
        copy->labels[i] = dataset->labels ? dataset->labels[row] : 0;
    }
}

static fb_dataset copy_rows(fb_selection from, const fb_selection *columns, size_t features,
                            float *values, int32_t *labels, fb_threads threads)
{
    fb_parallel_for(threads, from.count, 4 * fb_grain(features), copy_some_rows,
                    &(row_copy){from, columns, values, labels});
    return (fb_dataset){.rows = from.count,
                        .features = features,
                        .values = values,
                        .labels = labels,
                        .classes = from.dataset->classes};
}

fb_status fb_classify_gather(fb_classifying *state, fb_selection train, fb_selection test,
                             fb_scale scale, const fb_cell *cell, fb_error *error)
{
    const fb_threads threads = fb_cell_untimed_threads(cell);
    const fb_selection *columns =
        cell->variant.values.metric == FB_METRIC_precomputed ? &train : NULL;
    const size_t features = columns ? train.count : train.dataset->features;
    FB_TRY(make_room(state, train.count + test.count, features, error));
    state->train = copy_rows(train, columns, features, state->values, state->labels, threads);
    state->test = copy_rows(test, columns, features, state->values + train.count * features,
                            state->labels + train.count, threads);
    for (size_t i = 0; i < test.count; i++)
        state->test_numbers[i] = test.numbers ? test.numbers[i] : (uint32_t)i;
    if (!columns)
        FB_TRY(fb_refit((fb_marked_rows){&state->train, train.dataset->marks, train.numbers},
                        (fb_marked_rows){&state->test, test.dataset->marks, test.numbers}, error));
    if (scale == FB_SCALE_NONE)
        return FB_OK;
    FB_TRY(fb_dataset_scale(scale, &state->train, &state->test, error));
    return check_values(&state->train, &state->test, error);
}

void fb_classify_release(void *opaque)
{
    fb_classifying *state = opaque;
    fb_classify_discard(state);
    free(state->values);
    free(state->labels);
    free(state->test_numbers);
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
