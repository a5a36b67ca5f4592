#include "methods/rows.h"

#include "core/memory.h"
#include "data/split.h"

#include <stdlib.h>

typedef struct {
    const fb_trained *given;
    const uint32_t *numbers;
    fb_own_rows own;
} row_gathering;

static void gather_some(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_gathering *job = state;
    const fb_trained *given = job->given;
    const size_t features = given->rows.features;
    for (size_t i = first; i < end; i++) {
        size_t row = job->own.origins[i] = job->numbers ? job->numbers[i] : (uint32_t)i;
        fb_extra_rows from = {given->rows, given->labels};
        if (row >= given->rows.rows) {
            row -= given->rows.rows;
            from = given->extra;
        }
        memcpy(job->own.values + i * features, fb_row(from.rows, row), features * sizeof(float));
        job->own.labels[i] = from.labels ? from.labels[row] : 0;
    }
}

fb_status fb_own_rows_gather(fb_own_rows *own, const fb_trained *given, const uint32_t *numbers,
                             size_t count, fb_context *context, fb_error *error)
{
    const size_t features = given->rows.features;
    own->values = fb_alloc(count, features * sizeof *own->values);
    own->labels = fb_alloc(count, sizeof *own->labels);
    own->origins = fb_alloc(count, sizeof *own->origins);
    own->strengths = NULL;
    if (!own->values || !own->labels || !own->origins)
        return FB_OUT_OF_MEMORY(error);
    fb_parallel_for(fb_context_threads(context), count, 4 * fb_grain(features), gather_some,
                    &(row_gathering){given, numbers, *own});
    return FB_OK;
}

void fb_own_rows_free(fb_own_rows *own)
{
    free(own->values);
    free(own->labels);
    free(own->origins);
    free(own->strengths);
    *own = (fb_own_rows){0};
}

fb_status fb_trained_select(fb_trained *trained, const fb_trained *given, const uint32_t *numbers,
                            size_t count, fb_context *context, fb_error *error)
{
    *trained = *given;
    FB_TRY(fb_own_rows_gather(&trained->own, given, numbers, count, context, error));
    trained->rows = (fb_matrix){trained->own.values, count, given->rows.features};
    trained->labels = trained->own.labels;
    trained->extra = (fb_extra_rows){0};
    return FB_OK;
}

int32_t *fb_trained_new_labels(fb_trained *trained)
{
    trained->labels = trained->own.labels = fb_alloc(trained->rows.rows, sizeof *trained->labels);
    return trained->own.labels;
}

/* The origins of a selection from `earlier` become those of the rows that were given. */
static void trace_origins(uint32_t *origins, size_t count, const fb_own_rows *earlier)
{
    for (size_t i = 0; earlier->origins && i < count; i++)
        origins[i] = earlier->origins[origins[i]];
}

static fb_status gather_split(fb_trained *trained, const fb_split *split, fb_own_rows *drawn,
                              fb_context *context, fb_error *error)
{
    const size_t rows = trained->rows.rows, kept = split->train_rows;
    const size_t features = trained->rows.features;
    uint32_t *numbers = fb_alloc(rows, sizeof *numbers);
    if (!numbers)
        return FB_OUT_OF_MEMORY(error);
    memcpy(numbers, split->train, kept * sizeof *numbers);
    memcpy(numbers + kept, split->test, split->test_rows * sizeof *numbers);
    fb_own_rows earlier = *drawn;
    const fb_status status = fb_own_rows_gather(drawn, trained, numbers, rows, context, error);
    if (status == FB_OK) {
        trace_origins(drawn->origins, rows, &earlier);
        trained->rows = (fb_matrix){drawn->values, kept, features};
        trained->labels = drawn->labels;
        trained->extra = (fb_extra_rows){{drawn->values + kept * features, rows - kept, features},
                                         drawn->labels + kept};
    }
    fb_own_rows_free(&earlier);
    free(numbers);
    return status;
}

/* Keeps a stratified share as the rows, and makes the rest the extra rows. */
static fb_status divide(fb_trained *trained, const char *param, double kept_percent,
                        uint64_t stream, fb_own_rows *drawn, fb_context *context, fb_error *error)
{
    const fb_dataset classes = {.rows = trained->rows.rows,
                                .labels = (int32_t *)trained->labels,
                                .classes = trained->classes};
    fb_split split;
    fb_status status =
        fb_split_percent(&classes, trained->params.seed, kept_percent, stream, &split, error);
    if (status == FB_OK)
        status = gather_split(trained, &split, drawn, context, error);
    if (status == FB_INVALID)
        fb_error_set(error, status, "%s: %zu rows leave none to set aside, as each class keeps one",
                     param, classes.rows);
    fb_split_free(&split);
    return status;
}

fb_status fb_trained_draw(fb_trained *trained, fb_own_rows *drawn, fb_context *context,
                          fb_error *error)
{
    const double labelled = trained->params.labelled_percent;
    const double evaluation = trained->params.evaluation_percent;
    if (labelled > 0 && labelled < 100) {
        FB_TRY(divide(trained, "labelled_percent", labelled, 1, drawn, context, error));
        trained->extra.labels = NULL;
    }
    if (evaluation > 0)
        FB_TRY(divide(trained, "evaluation_percent", 100 - evaluation, 2, drawn, context, error));
    return FB_OK;
}

void fb_trained_adopt(fb_trained *trained, fb_own_rows *drawn)
{
    if (trained->own.values) {
        trace_origins(trained->own.origins, trained->rows.rows, drawn);
    } else if (drawn->values) {
        trained->own = *drawn;
        *drawn = (fb_own_rows){0};
    }
}
