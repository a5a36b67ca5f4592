/* Times the public library on one row a call, beside that row's share of a batch.
 * Usage: one-row DATA METHOD[:PARAMS]...   DATA is a file or a name in the catalogue.
 * Every fifth row is a query, and the rest train. A GPU method is timed from host to host. */
#include "core/clock.h"
#include "core/memory.h"
#include "core/sort.h"
#include "data/sources/load.h"
#include "metric/rows.h"

#include <stdio.h>
#include <stdlib.h>

enum { QUERY_STRIDE = 5, BATCHES = 5, MOST_CALLS = 2000 };

typedef struct {
    fb_training training;
    fb_matrix queries;
    int32_t *answers;
} query_split;

/* The training rows move to the front of the data set. */
static fb_status split_rows(fb_dataset *data, query_split *split, fb_arena *arena, fb_error *error)
{
    const size_t width = data->features, count = fb_divide_up(data->rows, QUERY_STRIDE);
    float *queries = fb_arena_alloc(arena, count, width * sizeof *queries);
    int32_t *answers = fb_arena_alloc(arena, count, sizeof *answers);
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    if (!data->labels)
        return FB_FAIL(error, FB_INVALID, "the rows have no labels");
    size_t kept = 0;
    for (size_t row = 0; row < data->rows; row++) {
        const bool asked = row % QUERY_STRIDE == 0;
        memmove(asked ? queries + row / QUERY_STRIDE * width : data->values + kept * width,
                data->values + row * width, width * sizeof *queries);
        if (!asked)
            data->labels[kept++] = data->labels[row];
    }
    *split = (query_split){
        {.rows = {data->values, kept, width}, data->labels}, {queries, count, width}, answers};
    return FB_OK;
}

static fb_status time_calls(fb_model *model, const query_split *split, fb_error *error)
{
    const fb_matrix queries = split->queries;
    double batches[BATCHES], calls[MOST_CALLS];
    for (size_t i = 0; i < BATCHES; i++) {
        const double start = fb_now();
        FB_TRY(fb_predict(model, queries, split->answers, error));
        batches[i] = (fb_now() - start) / (double)queries.rows;
    }
    const size_t count = fb_min_size(queries.rows, MOST_CALLS);
    for (size_t i = 0; i < count; i++) {
        const size_t q = i * queries.rows / count;
        int32_t label;
        const double start = fb_now();
        FB_TRY(
            fb_predict(model, (fb_matrix){fb_row(queries, q), 1, queries.features}, &label, error));
        calls[i] = fb_now() - start;
        if (label != split->answers[q])
            return FB_FAIL(error, FB_FAILED, "query %zu gets another label alone", q + 1);
    }
    fb_sort_numbers(batches, BATCHES);
    fb_sort_numbers(calls, count);
    printf("%zu,%zu,%.2f,%.2f,%.2f\n", split->training.rows.rows, queries.features,
           1e6 * batches[BATCHES / 2], 1e6 * calls[count / 2], 1e6 * calls[count * 99 / 100]);
    return FB_OK;
}

static fb_status measure(const char *name, char *method, const query_split *split, fb_error *error)
{
    const char *params = method;
    method = strsep((char **)&params, ":");
    fb_model *model;
    FB_TRY(fb_fit(method, params, &split->training, &model, NULL, error));
    printf("%s,%s,%s,", name, method, params ? params : "");
    const fb_status status = time_calls(model, split, error);
    fb_model_free(model);
    return status;
}

static fb_status measure_all(const char *name, char **methods, fb_error *error)
{
    fb_data_options options = fb_data_options_default();
    fb_dataset data;
    FB_TRY(fb_data_set(&options, "path", name, error));
    FB_TRY(fb_data_resolve(&options, NULL, NULL, error));
    FB_TRY(fb_data_load(&options, &data, error));
    fb_arena arena = {0};
    query_split split;
    fb_status status = split_rows(&data, &split, &arena, error);
    puts("data,method,params,rows,features,batch_us,p50_us,p99_us");
    for (; status == FB_OK && *methods; methods++)
        status = measure(name, *methods, &split, error);
    fb_arena_free(&arena);
    fb_dataset_free(&data);
    return status;
}

int main(int argc, char **argv)
{
    fb_error error = {.message = "Usage: one-row DATA METHOD[:PARAMS]..."};
    if (argc >= 3 && measure_all(argv[1], argv + 2, &error) == FB_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
