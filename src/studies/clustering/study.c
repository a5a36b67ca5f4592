/* The clustering study: the time to cluster a data set, and how like its classes the clusters are.
 */
#include "core/clock.h"
#include "core/random.h"
#include "data/split.h"
#include "methods/trained.h"
#include "studies/checks/checks.h"
#include "studies/classify/classify.h"
#include "studies/clustering/details.h"
#include "studies/clustering/likeness.h"
#include "studies/common/defaults.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"
#include "studies/common/variants.h"
#include "studies/sweep.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLE_PERCENT, KEEP_PREDICTIONS };

static const fb_option keys[] = {
    [SAMPLE_PERCENT] = {"sample_percent", "shares of the rows to cluster, drawn anew in each round",
                        FB_PERCENT(0.0001, 100), .preset = "100", .flags = FB_OPTION_LIST},
    [KEEP_PREDICTIONS] = FB_KEEP_PREDICTIONS_KEY,
    FB_METRIC_KEY,
    FB_LEARNER_KEY("algorithm"),
    FB_LEARNER_KEY("k_max"),
    FB_LEARNER_KEY("height"),
    FB_LEARNER_KEY("min_cluster_size"),
    FB_LEARNER_KEY("min_samples"),
    FB_LEARNER_KEY("clusters"),
    {0},
};

enum { ROWS, CLUSTER_S, KERNEL_S, CLUSTERS, NOISE, BEST_K, ARI, NMI };

static const fb_column columns[] = {
    [ROWS] = {"rows", "Rows", FB_NUMBER, FB_LAST_VALUE},
    [CLUSTER_S] = {"cluster_s", "Clustering time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [KERNEL_S] = {"kernel_s", "GPU kernel time", FB_SECONDS, FB_MEDIAN},
    [CLUSTERS] = {"clusters", "Clusters", FB_NUMBER, FB_LAST_VALUE},
    [NOISE] = {"noise", "Rows left as noise", FB_FRACTION, FB_LAST_VALUE},
    [BEST_K] = {"best_k", "Best k", FB_NUMBER, FB_LAST_VALUE},
    [ARI] = {"ari", "Adjusted Rand index", FB_FRACTION, FB_LAST_VALUE},
    [NMI] = {"nmi", "Normalised mutual information", FB_FRACTION, FB_LAST_VALUE},
    {0},
};

static const fb_presentation presentation = {
    .axes = {{"sample_percent", "Share of the rows", "%"}},
    .measures = {{"ari", .tested = true},
                 {"nmi", .tested = true},
                 {"cluster_s", .gated = true},
                 {.column = "clusters"},
                 {.column = "noise"}},
    .speedups = {{"cluster_speedup", "Clustering speed-up", .measure = "cluster_s"}},
    .figures = {{"clustering", .panels = {{.x = "sample_percent", .y = "ari"},
                                          {.x = "sample_percent", .y = "clusters"},
                                          {.x = "sample_percent", .y = "cluster_s"},
                                          {.x = "sample_percent", .y = "cluster_speedup"}}}},
    .baselines = {{.method = "opf-mst"}},
};

/* ---- Planning ---- */

static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    const fb_method *method;
    if (fb_section_find(section, "command"))
        return FB_FAIL(error, FB_INVALID, "%s: this study runs no commands", section->origin);
    if (fb_method_find(fb_section_method(section), &method, error) != FB_OK)
        return fb_section_refuse_method(section, error);
    if (!(method->info.params & FB_PARAMS_CLUSTERING))
        return FB_FAIL(error, FB_INVALID,
                       "%s: %s finds no clusters; choose opf-mst, opf-fast or opf-cuda-fast",
                       section->origin, method->info.name);
    fb_section whole = *section;
    if (!(whole.settings = fb_alloc(section->count + 1, sizeof *whole.settings)))
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < section->count; i++)
        whole.settings[i] = section->settings[i];
    if (!fb_section_find(section, "algorithm"))
        whole.settings[whole.count++] = (fb_setting){"algorithm", "hdbscan", section->origin};
    const fb_status status = fb_method_variants(&whole, variants, error);
    free(whole.settings);
    return status;
}

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    fb_data_options options;
    fb_numbers shares;
    double keep;
    FB_TRY(fb_source_options(source, &options, error));
    if (*options.test)
        return FB_FAIL(error, FB_INVALID, "%s: a clustering study takes no test file",
                       source->section.origin);
    FB_TRY(fb_key_number(&keys[KEEP_PREDICTIONS], &source->experiment, &keep, error));
    points->details = 1U << FB_DETAIL_POINTS | (keep != 0 ? 1U << FB_DETAIL_PREDICTIONS : 0);
    FB_TRY(fb_key_numbers(&keys[SAMPLE_PERCENT], &source->experiment, &shares, error));
    for (size_t i = 0; i < shares.count; i++)
        FB_TRY(fb_points_add(points, (fb_point){{shares.values[i]}, shares.values[i]}, error));
    return FB_OK;
}

enum { SCALE_PART, DATA_PART };

static fb_status load_into(const fb_source *source, fb_dataset *data, fb_shared_input *shared,
                           fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_source_options(source, &options, error));
    FB_TRY(fb_source_resolve(source, &options, error));
    options.labels_optional = true;
    FB_TRY(fb_data_load(&options, data, error));
    if (options.scale == FB_SCALE_NONE) /* scaled rows are checked sample by sample */
        FB_TRY(fb_source_check_rows(source, data, &(fb_dataset){0}, error));
    const uint64_t scale = options.scale;
    fb_shared_input_note_dataset(shared, &options, data, &(fb_dataset){0});
    FB_TRY(fb_shared_input_add(shared, &scale, sizeof scale, error));
    return fb_shared_input_add_dataset(shared, data, error);
}

static fb_status load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    fb_dataset data = {0};
    const fb_status status = load_into(source, &data, shared, error);
    fb_dataset_free(&data);
    return status;
}

/* ---- Cells ---- */

/* The rows to cluster are the training rows of `work`, and there are no test rows. */
typedef struct {
    fb_classifying work;
    fb_split sample; /* empty if all rows are clustered */
} clustering;

static fb_status prepare(void *opaque, const fb_cell *cell, fb_error *error)
{
    clustering *state = opaque;
    if (cell->same_trial)
        return FB_OK;
    const fb_dataset data = fb_parts_dataset(cell->parts + DATA_PART);
    const uint64_t *scale = cell->parts[SCALE_PART].bytes;
    const size_t rows =
        (size_t)fmax(round((double)data.rows * cell->point.axes[SAMPLE_PERCENT] / 100), 1);
    fb_split_free(&state->sample);
    if (rows < data.rows)
        FB_TRY(fb_split_sample(&data, fb_seed_for(cell->seed, cell->round), rows, &state->sample,
                               error));
    return fb_classify_gather(&state->work, (fb_selection){&data, state->sample.train, rows},
                              (fb_selection){&data, NULL, 0}, (fb_scale)*scale, cell, error);
}

static void poison(void *opaque)
{
    const fb_trained *trained = &((clustering *)opaque)->work.trained;
    /* All bits set would be noise, which is an answer. */
    for (size_t row = 0; trained->own.labels && row < trained->rows.rows; row++)
        trained->own.labels[row] = INT32_MIN;
}

static fb_status measure(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    fb_classifying *work = &((clustering *)opaque)->work;
    const fb_method *method;
    FB_TRY(fb_method_find(cell->variant.algorithm, &method, error));
    fb_params params = cell->variant.values;
    if (params.clusters == 0 && fb_learner_takes(fb_method_learner(method, &params), &params,
                                                 fb_option_find(fb_param_table, "clusters")))
        params.clusters = work->train.classes;
    const double start = fb_now();
    FB_TRY(fb_trained_fit(&work->trained, method, &params, fb_dataset_matrix(&work->train), NULL,
                          cell->context, error));
    outcome->values[CLUSTER_S] = fb_now() - start;
    const fb_trace trace = fb_context_take_trace(cell->context);
    if (method->info.gpu)
        outcome->values[KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "cluster", &trace);
    return FB_OK;
}

static fb_status check(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const fb_classifying *work = &((clustering *)opaque)->work;
    const fb_trained *trained = &work->trained;
    const size_t rows = trained->rows.rows;
    if (fb_method_is_reference(trained->method))
        fb_outcome_reference(outcome);
    fb_check_clusters(trained, outcome);
    size_t noise = 0;
    for (size_t row = 0; row < rows; row++)
        noise += trained->labels[row] < 0;
    double *values = outcome->values;
    values[ROWS] = (double)rows;
    values[CLUSTERS] = (double)trained->classes;
    values[NOISE] = (double)noise / (double)rows;
    values[BEST_K] = trained->report.k ? (double)trained->report.k : NAN;
    if (!fb_parts_dataset(cell->parts + DATA_PART).labels)
        return FB_OK;
    fb_likeness likeness;
    FB_TRY(fb_compare_partitions(work->train.labels, trained->labels, rows, &likeness, error));
    values[ARI] = likeness.adjusted_rand;
    values[NMI] = likeness.mutual_information;
    return FB_OK;
}

static fb_status describe(void *opaque, const fb_cell *cell, fb_details *details, fb_error *error)
{
    const clustering *state = opaque;
    const fb_trained *trained = &state->work.trained;
    const fb_clustered_rows result = {trained->rows, state->sample.train, trained->labels};
    return fb_describe_clusters(&result, cell, cell->parts + DATA_PART, details, error);
}

static void discard(void *opaque)
{
    fb_classify_discard(&((clustering *)opaque)->work);
}

static void release(void *opaque)
{
    clustering *state = opaque;
    fb_classify_release(&state->work);
    fb_split_free(&state->sample);
}

const fb_study fb_study_clustering = {
    .name = "clustering",
    .summary = "clustering time, and how like the classes the clusters are",
    .keys = keys,
    .axes = {[SAMPLE_PERCENT] = "sample_percent"},
    .columns = columns,
    .presentation = &presentation,
    .variants = list_variants,
    .method_default = fb_source_default,
    .points = list_points,
    .locate = fb_source_locate,
    .load = load,
    .state_size = sizeof(clustering),
    .start = fb_method_variant_start,
    .prepare = prepare,
    .poison = poison,
    .measure = measure,
    .check = check,
    .describe = describe,
    .discard = discard,
    .release = release,
};
