#include "data/sources/load.h"

#include "core/memory.h"
#include "data/distances.h"
#include "data/encode/encode.h"
#include "data/encode/omit.h"
#include "data/generate.h"
#include "data/sources/account.h"
#include "data/sources/recognise.h"
#include "data/split.h"
#include "data/table/roles.h"
#include "data/warnings/warnings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void name_place(const fb_raw_table *raw, fb_error *error)
{
    if (raw->line)
        fb_error_prefix(error, "line %zu", raw->line);
    if (*raw->member)
        fb_error_prefix(error, "%s", raw->member);
    fb_error_prefix(error, "%s", raw->path);
}

static fb_status read_labels_file(fb_raw_table *raw, const char *path, fb_error *error)
{
    fb_data_options defaults = fb_data_options_default();
    memcpy(defaults.encoding, raw->options->encoding, sizeof defaults.encoding);
    memcpy(defaults.not_missing, raw->options->not_missing, sizeof defaults.not_missing);
    fb_raw_table source = {.path = path,
                           .options = &defaults,
                           .labels_wanted = raw->rows,
                           .memory_limit = raw->memory_limit};
    fb_status status = fb_raw_table_read(&source, error);
    if (status == FB_OK)
        status = fb_raw_table_take_labels(raw, &source, error);
    if (status != FB_OK)
        name_place(&source, error);
    char text[FB_WARNING_SIZE];
    for (size_t i = 0; fb_notes_warning(source.notes.data, i, text); i++)
        fb_raw_table_warn(raw, "%s", text);
    fb_raw_table_free(&source);
    return status;
}

static const char *labels_path(const fb_raw_table *raw)
{
    if (*raw->options->labels)
        return raw->options->labels;
    return *raw->labels_beside && !*raw->options->label ? raw->labels_beside : NULL;
}

static void warn_of_distance(fb_raw_table *raw)
{
    const char *metric = fb_metric_for_distance(raw->distance);
    if (raw->options->metric_unset && *raw->distance && strcmp(raw->distance, "euclidean") != 0)
        fb_raw_table_warn(raw,
                          "the file is meant for the %s distance, %s the default metric here is "
                          "%s; set metric to choose another",
                          raw->distance, metric ? "so" : "but", metric ? metric : "euclidean");
}

static void add_warnings(fb_raw_table *raw, const fb_dataset *dataset)
{
    if (raw->model) {
        if (!raw->options->labels_optional)
            fb_warn_of_new_classes(raw, dataset);
        return;
    }
    if (raw->options->distances)
        return;
    warn_of_distance(raw);
    fb_warn_of_labels(raw, dataset);
    fb_warn_of_identifiers(raw, dataset);
    fb_warn_of_spellings(raw, dataset);
}

/* The reader chooses the label's column before it has seen all rows. In the rare file whose last
 * columns turn out otherwise than they began, it starts again. */
static fb_status read_columns(fb_raw_table *raw, fb_error *error)
{
    struct stat info;
    FB_TRY(fb_raw_table_read(raw, error));
    if (raw->model || raw->options->distances || fb_drop_empty_columns(raw))
        return FB_OK;
    const size_t label = fb_usual_label_column(raw);
    if (stat(raw->path, &info) != 0 || !S_ISREG(info.st_mode))
        return FB_FAIL(error, FB_INVALID,
                       "the last column that has values is %s, which showed too late in the "
                       "stream; set label = %zu if it is the label",
                       fb_raw_table_title(raw, label).text, label + 1);
    const fb_raw_table again = {.path = raw->path,
                                .options = raw->options,
                                .memory_limit = raw->memory_limit,
                                .filled_width = label + 1};
    fb_raw_table_free(raw);
    *raw = again;
    FB_TRY(fb_raw_table_read(raw, error));
    fb_drop_empty_columns(raw);
    return FB_OK;
}

static fb_status read_raw_table(fb_raw_table *raw, fb_dataset *dataset, fb_error *error)
{
    fb_status status = read_columns(raw, error);
    if (status == FB_OK && labels_path(raw))
        FB_TRY(read_labels_file(raw, labels_path(raw), error));
    if (status == FB_OK) {
        fb_warn_of_merged_values(raw);
        status = fb_raw_table_encode(raw, dataset, error);
    }
    if (status != FB_OK) {
        name_place(raw, error);
        return status;
    }
    dataset->scene_height = raw->image_height;
    add_warnings(raw, dataset);
    return fb_give_account(raw, labels_path(raw), dataset, error);
}

static fb_status read_file(const fb_data_options *options, const fb_encoding *model,
                           fb_dataset *dataset, fb_error *error)
{
    if (!*options->path)
        return FB_FAIL(error, FB_INVALID, "no data file is named; set path");
    fb_raw_table raw = {.path = options->path,
                        .options = options,
                        .model = model,
                        .memory_limit = fb_data_memory_limit(options)};
    const fb_status status = read_raw_table(&raw, dataset, error);
    fb_raw_table_free(&raw);
    return status;
}

static fb_status apply_stride(fb_dataset *dataset, size_t stride, fb_error *error)
{
    const size_t count = fb_divide_up(dataset->rows, stride);
    uint32_t *rows = fb_alloc(count, sizeof *rows);
    if (!rows)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(i * stride);
    fb_dataset_keep(dataset, rows, count);
    free(rows);
    return FB_OK;
}

static fb_status apply_sample(fb_dataset *dataset, const fb_data_options *options, fb_error *error)
{
    fb_split sample;
    const fb_status status = fb_split_sample(dataset, options->seed, options->rows, &sample, error);
    if (status != FB_OK) {
        fb_error_prefix(error, "%s", options->path);
        return status;
    }
    fb_dataset_keep(dataset, sample.train, sample.train_rows);
    fb_split_free(&sample);
    return FB_OK;
}

static void divide_values(fb_dataset *dataset, double divisor)
{
    const size_t count = divisor == 1 ? 0 : dataset->rows * dataset->features;
    for (size_t i = 0; i < count; i++)
        dataset->values[i] = (float)(dataset->values[i] / divisor);
}

static fb_status check_finite(const fb_dataset *dataset, fb_error *error)
{
    for (size_t i = 0; i < dataset->rows * dataset->features; i++) {
        if (!isfinite(dataset->values[i]))
            return FB_FAIL(
                error, FB_INVALID,
                "row %zu, feature %zu: dividing, scaling or noise takes the value beyond "
                "float32",
                i / dataset->features + 1, i % dataset->features + 1);
    }
    return FB_OK;
}

static fb_status check_expected_shape(const fb_data_options *options, const fb_dataset *dataset,
                                      fb_error *error)
{
    if (!options->expected_rows || (dataset->rows == options->expected_rows &&
                                    dataset->features == options->expected_features))
        return FB_OK;
    return FB_FAIL(error, FB_INVALID,
                   "%s has %zu rows of %zu features, but the catalogue's %s has %zu of %zu; remove "
                   "the file and fetch it again, or name it with path",
                   options->path, dataset->rows, dataset->features, options->catalogue,
                   (size_t)options->expected_rows, (size_t)options->expected_features);
}

static fb_status load(const fb_data_options *options, fb_dataset *dataset, fb_error *error)
{
    if (options->generate)
        FB_TRY(fb_generate(options, dataset, error));
    else
        FB_TRY(read_file(options, NULL, dataset, error));
    FB_TRY(check_expected_shape(options, dataset, error));
    if (*options->test) { /* the whole file is the training rows, so nothing is fitted again */
        free(dataset->marks);
        dataset->marks = NULL;
    }
    if (options->stride > 1)
        FB_TRY(apply_stride(dataset, options->stride, error));
    if (options->rows && !options->generate)
        FB_TRY(apply_sample(dataset, options, error));
    dataset->encoding->divide = options->divide;
    divide_values(dataset, options->divide);
    if (options->noise > 0)
        fb_add_noise(dataset, options->noise, options->seed);
    return options->divide < 1 || options->noise > 0 ? check_finite(dataset, error) : FB_OK;
}

fb_status fb_data_load(const fb_data_options *options, fb_dataset *dataset, fb_error *error)
{
    *dataset = (fb_dataset){0};
    const fb_status status = load(options, dataset, error);
    if (status != FB_OK)
        fb_dataset_free(dataset);
    return status;
}

fb_status fb_data_load_queries(const fb_data_options *options, const fb_encoding *encoding,
                               fb_dataset *queries, fb_error *error)
{
    *queries = (fb_dataset){0};
    const double divisor = fb_data_given(options, "divide") ? options->divide : encoding->divide;
    fb_status status = read_file(options, encoding, queries, error);
    if (status == FB_OK) {
        divide_values(queries, divisor);
        fb_scaler_apply(&encoding->scaler, queries->values, queries->rows);
        if (divisor < 1 || encoding->scaler.features)
            status = check_finite(queries, error);
    }
    if (status != FB_OK)
        fb_dataset_free(queries);
    return status;
}

fb_status fb_data_load_test(const fb_data_options *options, const fb_dataset *training,
                            fb_dataset *test, fb_error *error)
{
    fb_data_options own = *options;
    memcpy(own.path, options->test, sizeof own.path);
    memcpy(own.labels, options->test_labels, sizeof own.labels);
    FB_TRY(fb_data_load_queries(&own, training->encoding, test, error));
    if (options->noise > 0)
        fb_add_noise(test, options->noise, options->seed + 1);
    return FB_OK;
}

const char *fb_data_default_metric(const fb_data_options *options)
{
    struct stat info;
    if (stat(options->path, &info) != 0 || !S_ISREG(info.st_mode))
        return NULL;
    fb_raw_table raw = {.path = options->path,
                        .options = options,
                        .only_distance = true,
                        .memory_limit = fb_data_memory_limit(options)};
    fb_error ignored;
    fb_raw_table_read(&raw, &ignored);
    const char *metric = fb_metric_for_distance(raw.distance);
    fb_raw_table_free(&raw);
    return metric;
}

fb_status fb_data_load_path(const char *path, fb_dataset *dataset, fb_error *error)
{
    fb_data_options options = fb_data_options_default();
    *dataset = (fb_dataset){0};
    FB_TRY(fb_data_set(&options, "path", path, error));
    return fb_data_load(&options, dataset, error);
}
