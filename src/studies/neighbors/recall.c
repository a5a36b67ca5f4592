/* The study of Meyer, Zola and Pozo: points per second against recall, for a kNN graph or for
 * queries. `recall-scaling` runs the same cells on samples of growing size. */
#include "core/random.h"
#include "data/split.h"
#include "learners/neighbors/truth.h"
#include "studies/classify/classify.h"
#include "studies/common/defaults.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"
#include "studies/common/variants.h"
#include "studies/neighbors/search.h"

#include <math.h>

enum { SIZES, K, QUERIES, RECALL_ROWS };

/* The first is for `recall-scaling` alone. */
static const fb_option keys[] = {
    [SIZES] = {"sizes", "numbers of rows to index", FB_INTEGER(2, INT32_MAX),
               .flags = FB_OPTION_LIST},
    [K] = {"k", "numbers of neighbours", FB_INTEGER(1, INT32_MAX), .preset = "32",
           .flags = FB_OPTION_LIST},
    [QUERIES] = {"queries", "rows held out as queries; 0 asks for the kNN graph",
                 FB_INTEGER(0, INT32_MAX), .preset = "0"},
    [RECALL_ROWS] = {"recall_rows",
                     "lists that recall is measured on, a seeded sample; 0 takes all",
                     FB_INTEGER(0, INT32_MAX), .preset = "1000"},
    FB_METRIC_KEY,
    {0},
};

enum { K_AXIS, SIZE_AXIS };

enum { ROWS, POINTS, POINTS_PER_S = FB_SEARCH_COLUMNS, RECALL, SAMPLED_ROWS };

static const fb_column columns[] = {
    [ROWS] = {.name = "rows"},
    [POINTS] = {.name = "points"},
    [FB_SEARCH_BUILD_S] = {"build_s", "Building time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [FB_SEARCH_SEARCH_S] = {"search_s", "Searching time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [FB_SEARCH_TOTAL_S] = {"total_s", "Building and searching time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [FB_SEARCH_KERNEL_S] = {"kernel_s", "Kernel time", FB_SECONDS, FB_MEDIAN},
    [POINTS_PER_S] = {"points_per_s", "Points per second", FB_NUMBER, FB_MEDIAN},
    [RECALL] = {"recall", "Recall", FB_FRACTION, FB_LAST_VALUE},
    [SAMPLED_ROWS] = {"recall_rows", "Lists that recall was measured on", FB_NUMBER, FB_LAST_VALUE},
    {0},
};

/* The first part of the shared input. */
typedef struct {
    uint64_t queries, recall_rows, scale;
} recall_rule;

enum { RULE_PART, DATA_PART, TEST_PART = DATA_PART + FB_DATASET_PARTS };

typedef struct {
    fb_classifying work; /* its test rows are the queries; with none, the graph is wanted */
    fb_search_task task;
    fb_truth truth;
} recall_state;

static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    return fb_search_variants(section, false, variants, error);
}

/* A size of 0 stands for all the rows that are not queries. */
static fb_status read_axes(const fb_source *source, fb_numbers *ks, fb_numbers *sizes,
                           fb_error *error)
{
    FB_TRY(fb_key_numbers(&keys[K], &source->experiment, ks, error));
    FB_TRY(fb_key_numbers(&keys[SIZES], &source->experiment, sizes, error));
    if (sizes->count == 0)
        sizes->values[sizes->count++] = 0;
    return FB_OK;
}

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    fb_data_options options;
    fb_numbers ks, sizes;
    FB_TRY(fb_source_options(source, &options, error));
    FB_TRY(read_axes(source, &ks, &sizes, error));
    for (size_t i = 0; i < sizes.count * ks.count; i++) {
        const double size = sizes.values[i / ks.count], k = ks.values[i % ks.count];
        FB_TRY(fb_points_add(points, (fb_point){{k, size}, size > 0 ? size : k}, error));
    }
    return FB_OK;
}

static fb_status list_sized_points(const fb_source *source, fb_points *points, fb_error *error)
{
    if (!fb_section_find(&source->experiment, keys[SIZES].name))
        return FB_FAIL(error, FB_INVALID,
                       "%s: recall-scaling needs a line such as `sizes = 10000..160000 times 2`",
                       source->section.origin);
    return list_points(source, points, error);
}

static fb_status check_sizes(const fb_source *source, size_t rows, const recall_rule *rule,
                             bool has_test_file, fb_error *error)
{
    fb_numbers ks, sizes;
    FB_TRY(read_axes(source, &ks, &sizes, error));
    const size_t largest = (size_t)sizes.values[sizes.count - 1],
                 k = (size_t)ks.values[ks.count - 1];
    if (has_test_file && rule->queries)
        return FB_FAIL(error, FB_INVALID, "`test` and `queries` both name queries; keep one");
    if (fb_max_size(largest, 1) + rule->queries > rows)
        return FB_FAIL(error, FB_INVALID,
                       "`sizes` and `queries` ask for %zu rows, but the data has only %zu",
                       (size_t)(fb_max_size(largest, 1) + rule->queries), rows);
    const size_t smallest = largest ? (size_t)sizes.values[0] : rows - rule->queries;
    const size_t others = has_test_file || rule->queries ? smallest : smallest - 1;
    if (k > others)
        return FB_FAIL(error, FB_INVALID, "k = %zu is more than the %zu rows to choose from", k,
                       others);
    return FB_OK;
}

static fb_status load_into(const fb_source *source, fb_dataset *data, fb_dataset *test,
                           fb_shared_input *shared, fb_error *error)
{
    fb_data_options options;
    double queries, recall_rows;
    FB_TRY(fb_key_number(&keys[QUERIES], &source->experiment, &queries, error));
    FB_TRY(fb_key_number(&keys[RECALL_ROWS], &source->experiment, &recall_rows, error));
    FB_TRY(fb_source_options(source, &options, error));
    options.labels_optional = true;
    FB_TRY(fb_source_resolve(source, &options, error));
    FB_TRY(fb_data_load(&options, data, error));
    if (*options.test)
        FB_TRY(fb_data_load_test(&options, data, test, error));
    const recall_rule rule = {(uint64_t)queries, (uint64_t)recall_rows, options.scale};
    FB_TRY(check_sizes(source, data->rows, &rule, test->rows > 0, error));
    if (options.scale == FB_SCALE_NONE)
        FB_TRY(fb_source_check_rows(source, data, test, error));
    fb_shared_input_note_dataset(shared, &options, data, test);
    FB_TRY(fb_shared_input_add(shared, &rule, sizeof rule, error));
    FB_TRY(fb_shared_input_add_dataset(shared, data, error));
    return fb_shared_input_add_dataset(shared, test, error);
}

static fb_status load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    fb_dataset data = {0}, test = {0};
    const fb_status status = load_into(source, &data, &test, shared, error);
    fb_dataset_free(&data);
    fb_dataset_free(&test);
    return status;
}

static fb_status gather(fb_classifying *work, const fb_cell *cell, uint64_t seed, fb_error *error)
{
    const recall_rule *rule = cell->parts[RULE_PART].bytes;
    const fb_dataset data = fb_parts_dataset(cell->parts + DATA_PART);
    const fb_dataset test_file = fb_parts_dataset(cell->parts + TEST_PART);
    const double size = cell->point.axes[SIZE_AXIS];
    fb_selection rows = {&data, NULL, size > 0 ? (size_t)size : data.rows - rule->queries};
    fb_selection queries = {&test_file, NULL, test_file.rows};
    fb_split split = {0};
    if (rows.count < data.rows) {
        fb_dataset unlabelled = data;
        unlabelled.labels = NULL;
        FB_TRY(fb_split_sample(&unlabelled, seed, rows.count, &split, error));
        rows.numbers = split.train;
        fb_random_shuffle(&(fb_random){seed}, split.test, split.test_rows);
        if (rule->queries)
            queries = (fb_selection){&data, split.test, rule->queries};
    }
    const fb_status status =
        fb_classify_gather(work, rows, queries, (fb_scale)rule->scale, cell, error);
    fb_split_free(&split);
    return status;
}

static fb_status prepare(void *opaque, const fb_cell *cell, fb_error *error)
{
    recall_state *state = opaque;
    const fb_metric_id metric = cell->variant.values.metric;
    if (cell->same_trial && state->truth.metric == metric)
        return FB_OK;
    const recall_rule *rule = cell->parts[RULE_PART].bytes;
    const uint64_t seed = fb_seed_for(cell->seed, cell->round);
    FB_TRY(gather(&state->work, cell, seed, error));
    const fb_matrix queries = fb_dataset_matrix(&state->work.test);
    fb_truth_free(&state->truth);
    FB_TRY(fb_truth_find(&state->truth, metric, fb_dataset_matrix(&state->work.train),
                         queries.rows ? &queries : NULL, (size_t)cell->point.axes[K_AXIS],
                         rule->recall_rows, fb_seed_for(seed, 1), cell->variant.gpu, cell->context,
                         error));
    return fb_search_prepare(&state->task, state->truth.rows, queries.rows ? &queries : NULL,
                             state->truth.k, error);
}

static void poison(void *opaque)
{
    fb_search_poison(&((recall_state *)opaque)->task);
}

static fb_status measure(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    fb_search_task *task = &((recall_state *)opaque)->task;
    FB_TRY(fb_search_measure(task, cell, outcome, error));
    double *values = outcome->values;
    values[ROWS] = (double)task->rows.rows;
    values[POINTS] = (double)task->queries.rows;
    const double seconds = values[task->graph ? FB_SEARCH_TOTAL_S : FB_SEARCH_SEARCH_S];
    values[POINTS_PER_S] = seconds > 0 ? values[POINTS] / seconds : NAN;
    return FB_OK;
}

static fb_status check(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const recall_state *state = opaque;
    FB_TRY(fb_search_verify(&state->task, cell, outcome, error));
    if (*outcome->wrong)
        return FB_OK;
    outcome->values[RECALL] = fb_truth_recall(&state->truth, state->task.lists);
    outcome->values[SAMPLED_ROWS] = (double)state->truth.count;
    if (fb_search_is_exact(&state->task) && outcome->values[RECALL] < 1)
        fb_outcome_wrong(outcome, "an exact method has a recall of %.6f", outcome->values[RECALL]);
    return FB_OK;
}

static void release(void *opaque)
{
    recall_state *state = opaque;
    fb_classify_release(&state->work);
    fb_truth_free(&state->truth);
    fb_search_free(&state->task);
}

/* clang-format off */
#define MEASURES                                                                                   \
    {{"recall", .guarded = true}, {.column = "points_per_s"}, {"total_s", .gated = true}}

#define CELLS                                                                                      \
    .columns = columns, .variants = list_variants, .locate = fb_source_locate, .load = load,       \
    .method_default = fb_source_default,                                                    \
    .state_size = sizeof(recall_state), .start = fb_method_variant_start, .prepare = prepare,      \
    .poison = poison, .measure = measure, .check = check, .release = release
/* clang-format on */

static const fb_presentation trade_off = {
    .axes = {{"k", .label = "Neighbours"}},
    .measures = MEASURES,
    .figures = {{"recall", .split = "k", .name_hardware = true,
                 .panels = {{.x = "recall", .y = "points_per_s", FB_SCALE_LINEAR, FB_SCALE_LOG}}}},
};

static const fb_presentation growth = {
    .axes = {{"k", .label = "Neighbours"}, {"size", .label = "Rows"}},
    .measures = MEASURES,
    .figures = {{"recall-scaling", .split = "k", .name_hardware = true,
                 .panels = {{.x = "size", .y = "total_s", FB_SCALE_LOG, FB_SCALE_LOG},
                            {.x = "size", .y = "recall", FB_SCALE_LOG, FB_SCALE_LINEAR}}}},
};

const fb_study fb_study_recall = {
    .name = "recall",
    .summary = "points per second against recall, for approximate neighbours",
    .keys = keys + K,
    .axes = {"k"},
    .presentation = &trade_off,
    .points = list_points,
    CELLS,
};

const fb_study fb_study_recall_scaling = {
    .name = "recall-scaling",
    .summary = "time and recall against the number of rows, for exact and approximate neighbours",
    .keys = keys,
    .axes = {"k", "size"},
    .presentation = &growth,
    .points = list_sized_points,
    CELLS,
};
