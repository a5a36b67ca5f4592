/* How training time grows with the number of rows and of features. Each round takes a new sample
 * of a file, or generates new rows. */
#include "core/random.h"
#include "data/split.h"
#include "studies/classify/choose.h"
#include "studies/common/defaults.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"
#include "studies/common/variants.h"

#include <math.h>

enum { ROWS, FEATURES, TEST_ROWS };

static const fb_option keys[] = {
    [ROWS] = {"rows", "numbers of training rows", FB_INTEGER(1, INT32_MAX),
              .flags = FB_OPTION_LIST},
    [FEATURES] = {"features", "numbers of features, for generated data", FB_INTEGER(1, 1 << 24),
                  .flags = FB_OPTION_LIST},
    [TEST_ROWS] = {"test_rows", "further rows to classify, as far as there are any",
                   FB_INTEGER(0, INT32_MAX), .preset = "1000"},
    FB_KEEP_PREDICTIONS_KEY,
    FB_METRIC_KEY,
    FB_LEARNER_KEYS,
    {0},
};

/* The first part of the shared input. */
typedef struct {
    uint64_t test_rows, scale;
} sample_rule;

/* For generated data, DATA_PART is only a specimen: it stands for the generator's settings in the
 * checksum, and the settings themselves follow it. */
enum { RULE_PART, DATA_PART, GENERATOR_PART = DATA_PART + FB_DATASET_PARTS };
enum { SPECIMEN_ROWS = 256, SPECIMEN_FEATURES = 8 };

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    fb_data_options options;
    fb_numbers rows, features;
    FB_TRY(fb_source_options(source, &options, error));
    FB_TRY(fb_key_numbers(&keys[ROWS], &source->experiment, &rows, error));
    FB_TRY(fb_key_numbers(&keys[FEATURES], &source->experiment, &features, error));
    const char *origin = source->section.origin;
    if (rows.count == 0 || (options.generate && features.count == 0))
        return FB_FAIL(error, FB_INVALID, "%s: a scaling study needs a line such as `%s`", origin,
                       rows.count ? "features = 8..512 times 2" : "rows = 1000..64000 times 2");
    if (!options.generate && features.count > 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s: only generated data can vary its features; move `features` to the "
                       "sections that have `generate`",
                       origin);
    if (*options.test)
        return FB_FAIL(error, FB_INVALID, "%s: a scaling study takes `test_rows`, not a test file",
                       origin);
    if (features.count == 0)
        features.values[features.count++] = NAN;
    for (size_t i = 0; i < rows.count * features.count; i++) {
        const double n = rows.values[i / features.count], d = features.values[i % features.count];
        FB_TRY(fb_points_add(points, (fb_point){{n, d}, n * n * fmax(d, 1)}, error));
    }
    return fb_classify_want_details(source, points, error);
}

static fb_status resolve(const fb_source *source, fb_data_options *options, fb_error *error)
{
    FB_TRY(fb_source_options(source, options, error));
    if (options->generate) {
        options->rows = fb_max_size(SPECIMEN_ROWS, options->classes);
        options->features = SPECIMEN_FEATURES;
    }
    return fb_source_resolve(source, options, error);
}

static fb_status locate(const fb_source *source, fb_error *error)
{
    fb_data_options options;
    return resolve(source, &options, error);
}

static fb_status check_size(const fb_source *source, const fb_dataset *data, fb_error *error)
{
    fb_numbers rows;
    FB_TRY(fb_key_numbers(&keys[ROWS], &source->experiment, &rows, error));
    if (rows.values[rows.count - 1] <= (double)data->rows)
        return FB_OK;
    fb_error_set(error, FB_INVALID, "rows goes up to %.0f, but the data has only %zu",
                 rows.values[rows.count - 1], data->rows);
    return fb_setting_refuse(fb_section_find(&source->experiment, "rows"), error);
}

static fb_status load_into(const fb_source *source, fb_dataset *data, fb_shared_input *shared,
                           fb_error *error)
{
    fb_data_options options;
    double test_rows;
    FB_TRY(fb_key_number(&keys[TEST_ROWS], &source->experiment, &test_rows, error));
    FB_TRY(resolve(source, &options, error));
    FB_TRY(fb_data_load(&options, data, error));
    FB_TRY(fb_classify_accepts(source, data, &(fb_dataset){0}, options.scale, error));
    const sample_rule rule = {(uint64_t)test_rows, options.scale};
    FB_TRY(fb_shared_input_add(shared, &rule, sizeof rule, error));
    FB_TRY(fb_shared_input_add_dataset(shared, data, error));
    if (options.generate)
        return fb_shared_input_attach(shared, &options, sizeof options, error);
    fb_shared_input_note_dataset(shared, &options, data, &(fb_dataset){0});
    return check_size(source, data, error);
}

static fb_status load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    fb_dataset data = {0};
    const fb_status status = load_into(source, &data, shared, error);
    fb_dataset_free(&data);
    return status;
}

static fb_status gather_sample(void *state, const fb_cell *cell, const fb_dataset *data,
                               fb_error *error)
{
    const sample_rule *rule = cell->parts[RULE_PART].bytes;
    fb_split split;
    FB_TRY(fb_split_sample(data, fb_seed_for(cell->seed, cell->round),
                           (size_t)cell->point.axes[ROWS], &split, error));
    /* Evenly spaced, because files are often sorted by class. */
    const size_t test_rows = fb_min_size(rule->test_rows, split.test_rows);
    for (size_t i = 0; i < test_rows; i++)
        split.test[i] = split.test[i * split.test_rows / test_rows];
    const fb_status status = fb_classify_gather(
        state, (fb_selection){data, split.train, split.train_rows},
        (fb_selection){data, split.test, test_rows}, (fb_scale)rule->scale, cell, error);
    fb_split_free(&split);
    return status;
}

static fb_status gather_generated(void *state, const fb_cell *cell, fb_error *error)
{
    const sample_rule *rule = cell->parts[RULE_PART].bytes;
    fb_data_options options = *(const fb_data_options *)cell->parts[GENERATOR_PART].bytes;
    options.rows = (uint64_t)cell->point.axes[ROWS] + rule->test_rows;
    options.features = (uint64_t)cell->point.axes[FEATURES];
    options.seed = fb_seed_for(fb_seed_for(options.seed, cell->seed), cell->round);
    fb_dataset data = {0};
    FB_TRY(fb_data_load(&options, &data, error));
    const fb_source alone = {.metrics = 1U << FB_METRIC_euclidean};
    fb_status status = fb_classify_accepts(&alone, &data, &(fb_dataset){0}, options.scale, error);
    if (status == FB_OK)
        status = gather_sample(state, cell, &data, error);
    fb_dataset_free(&data);
    return status;
}

static fb_status gather(void *state, const fb_cell *cell, fb_error *error)
{
    if (cell->parts[GENERATOR_PART].bytes)
        return gather_generated(state, cell, error);
    const fb_dataset data = fb_parts_dataset(cell->parts + DATA_PART);
    return gather_sample(state, cell, &data, error);
}

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    if (!cell->same_trial)
        FB_TRY(gather(state, cell, error));
    return fb_classify_choose(state, cell, error);
}

static fb_status describe(void *state, const fb_cell *cell, fb_details *details, fb_error *error)
{
    return fb_classify_describe(state, cell, cell->parts + DATA_PART, details, error);
}

static fb_status export(void *state, const fb_cell *cell, const char *folder, const char *format,
                        fb_error *error)
{
    FB_TRY(gather(state, cell, error));
    return fb_classify_export(state, cell->parts + DATA_PART, folder, format, error);
}

static const fb_presentation presentation = {
    .axes = {{"rows", .label = "Training rows"}, {"features", .label = "Features"}},
    .measures = {{"train_s", .gated = true},
                 {"predict_s", .gated = true},
                 {.column = "peak_host_bytes"},
                 {"accuracy", .guarded = true, .minor = true}},
    .speedups = {{"train_speedup", "Training speed-up", "train_s", .caveat = FB_INDEX_CAVEAT}},
    .figures =
        {{"scaling",
          .panels =
              {{.x = "rows",
                .y = "train_s",
                FB_SCALE_LOG,
                FB_SCALE_LOG,
                .pins = {{.axis = "features"}}},
               {.x = "features",
                .y = "train_s",
                FB_SCALE_LOG,
                FB_SCALE_LOG,
                .pins = {{.axis = "rows"}}},
               {.x = "rows", .y = "train_speedup", FB_SCALE_LOG, .pins = {{.axis = "features"}}},
               {.x = "features", .y = "train_speedup", FB_SCALE_LOG, .pins = {{.axis = "rows"}}}}}},
    .baselines = {{"opf-traditional", FB_TRADITIONAL_FOOTNOTE}, {.method = "opf-mst"}},
};

const fb_study fb_study_scaling = {
    .name = "scaling",
    .summary = "training time against rows and against features",
    .keys = keys,
    .axes = {"rows", "features"},
    .columns = fb_classify_columns,
    .presentation = &presentation,
    .variants = fb_classify_variants,
    .method_default = fb_source_default,
    .points = list_points,
    .locate = locate,
    .load = load,
    .state_size = sizeof(fb_classifying),
    .start = fb_method_variant_start,
    .prepare = prepare,
    .poison = fb_classify_poison,
    .measure = fb_classify_measure,
    .check = fb_classify_check,
    .describe = describe,
    .discard = fb_classify_discard,
    .release = fb_classify_release,
    .export = export,
};
