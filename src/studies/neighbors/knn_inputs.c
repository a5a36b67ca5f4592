#include "studies/neighbors/knn_inputs.h"

#include "core/random.h"
#include "data/dataset.h"
#include "data/split.h"
#include "index/neighbor.h"
#include "metric/check.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"

#include <inttypes.h>

/* The parts of a shared input. A generated set has its settings as text in place of the two sets.
 */
enum { RECIPE, BASE, TEST = BASE + FB_DATASET_PARTS };

typedef struct {
    fb_data_options options;
    size_t most_queries;
} recipe;

static fb_status add_settings(const fb_source *source, const fb_data_options *options,
                              fb_shared_input *shared, fb_error *error)
{
    if (!options->rows || !options->features || options->stride > 1)
        return FB_FAIL(error, FB_INVALID,
                       "%s: in this study a generated set needs rows and features, and no stride",
                       source->section.origin);
    fb_shared_input_note(shared, "rows", "%" PRIu64, options->rows);
    fb_shared_input_note(shared, "features", "%" PRIu64, options->features);
    fb_text text = {0};
    for (size_t s = 0; fb_data_settings[s].name; s++) {
        const fb_setting *setting = fb_section_find(&source->section, fb_data_settings[s].name);
        if (setting)
            fb_text_printf(&text, "%s=%s\n", setting->key, setting->value);
    }
    const fb_status status = text.failed
                                 ? FB_OUT_OF_MEMORY(error)
                                 : fb_shared_input_add(shared, text.data, text.length, error);
    fb_text_free(&text);
    return status;
}

static fb_status add_files(const fb_source *source, const recipe *wanted, fb_dataset *base,
                           fb_dataset *test, fb_shared_input *shared, fb_error *error)
{
    const fb_data_options *options = &wanted->options;
    const bool has_test = *options->test;
    FB_TRY(fb_data_load(options, base, error));
    if (has_test)
        FB_TRY(fb_data_load_test(options, base, test, error));
    const size_t available = has_test ? test->rows : base->rows;
    if (wanted->most_queries > available)
        return FB_FAIL(error, FB_INVALID, "%s has %zu rows, too few for %zu queries",
                       has_test ? options->test : options->path, available, wanted->most_queries);
    FB_TRY(fb_dataset_scale(options->scale, base, has_test ? test : NULL, error));
    FB_TRY(fb_source_check_rows(source, base, test, error));
    fb_shared_input_note_dataset(shared, options, base, test);
    FB_TRY(fb_shared_input_add_dataset(shared, base, error));
    return fb_shared_input_add_dataset(shared, test, error);
}

fb_status fb_knn_inputs_load(const fb_source *source, size_t most_queries, fb_shared_input *shared,
                             fb_error *error)
{
    recipe wanted = {.most_queries = most_queries};
    FB_TRY(fb_source_options(source, &wanted.options, error));
    FB_TRY(fb_source_resolve(source, &wanted.options, error));
    wanted.options.labels_optional = true;
    FB_TRY(fb_shared_input_attach(shared, &wanted, sizeof wanted, error));
    if (wanted.options.generate != FB_GENERATE_NONE)
        return add_settings(source, &wanted.options, shared, error);
    fb_dataset base = {0}, test = {0};
    const fb_status status = add_files(source, &wanted, &base, &test, shared, error);
    fb_dataset_free(&base);
    fb_dataset_free(&test);
    return status;
}

/* Makes `made`, whose first `base_rows` rows are the base. */
static fb_status generate(const fb_data_options *options, size_t base_rows, fb_dataset *made,
                          fb_error *error)
{
    FB_TRY(fb_data_load(options, made, error));
    fb_scaler scaler = {0};
    const fb_matrix base = {made->values, base_rows, made->features};
    FB_TRY(fb_scaler_fit(&scaler, options->scale, base, error));
    fb_scaler_apply(&scaler, made->values, made->rows);
    fb_scaler_free(&scaler);
    return fb_check_rows(FB_EUCLIDEAN, fb_dataset_matrix(made), NULL, error);
}

static fb_status prepare_generated(fb_knn_inputs *inputs, const recipe *wanted, uint64_t round,
                                   size_t queries, fb_error *error)
{
    const size_t rows = wanted->options.rows;
    if (inputs->round != round) {
        fb_data_options options = wanted->options;
        options.rows += wanted->most_queries;
        options.seed = fb_seed_for(options.seed, round);
        fb_knn_inputs_free(inputs);
        FB_TRY(generate(&options, rows, &inputs->made, error));
        inputs->round = round;
    }
    const fb_matrix all = fb_dataset_matrix(&inputs->made);
    inputs->base = (fb_matrix){all.values, rows, all.features};
    inputs->queries = (fb_matrix){fb_row(all, rows), queries, all.features};
    return FB_OK;
}

static fb_status sample_queries(fb_knn_inputs *inputs, fb_dataset base, uint64_t seed,
                                size_t queries, fb_error *error)
{
    base.labels = NULL;
    base.classes = 0;
    fb_split sample = {0};
    FB_TRY(fb_split_sample(&base, seed, queries, &sample, error));
    const fb_status status = fb_dataset_take(&base, sample.train, queries, &inputs->made, error);
    fb_split_free(&sample);
    inputs->queries = fb_dataset_matrix(&inputs->made);
    return status;
}

fb_status fb_knn_inputs_prepare(fb_knn_inputs *inputs, const fb_cell *cell, size_t queries,
                                fb_error *error)
{
    const recipe *wanted = cell->parts[RECIPE].bytes;
    if (wanted->options.generate != FB_GENERATE_NONE)
        return prepare_generated(inputs, wanted, cell->round, queries, error);
    fb_knn_inputs_free(inputs);
    const fb_dataset base = fb_parts_dataset(cell->parts + BASE);
    const fb_dataset test = fb_parts_dataset(cell->parts + TEST);
    inputs->base = fb_dataset_matrix(&base);
    inputs->queries = (fb_matrix){test.values, queries, base.features};
    if (test.rows > 0 || queries == 0)
        return FB_OK;
    return sample_queries(inputs, base, fb_seed_for(cell->seed, cell->round), queries, error);
}

void fb_knn_inputs_free(fb_knn_inputs *inputs)
{
    fb_dataset_free(&inputs->made);
    *inputs = (fb_knn_inputs){0};
}
