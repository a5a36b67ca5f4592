/* The study of Meyer, Zola and Pozo: points per second against recall, for a kNN graph or for
 * queries. `recall-scaling` runs the same cells on samples of growing size. */
#include "core/clock.h"
#include "core/random.h"
#include "data/split.h"
#include "methods/trained.h"
#include "metric/check.h"
#include "studies/checks/checks.h"
#include "studies/classify/classify.h"
#include "studies/common/inputs.h"
#include "studies/common/variants.h"
#include "studies/external/external.h"
#include "studies/neighbors/recall_truth.h"

#include <math.h>
#include <stdlib.h>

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
    {0},
};

enum { K_AXIS, SIZE_AXIS };

enum { ROWS, POINTS, BUILD_S, SEARCH_S, TOTAL_S, KERNEL_S, POINTS_PER_S, RECALL, SAMPLED_ROWS };

static const fb_column columns[] = {
    [ROWS] = {.name = "rows"},
    [POINTS] = {.name = "points"},
    [BUILD_S] = {"build_s", "Building time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [SEARCH_S] = {"search_s", "Searching time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [TOTAL_S] = {"total_s", "Building and searching time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [KERNEL_S] = {"kernel_s", "Kernel time", FB_SECONDS, FB_MEDIAN},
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
    fb_neighbor *lists;
    fb_truth truth;
} recall_state;

static void drop_default_k(char *params)
{
    static const char word[] = "k=1";
    const size_t length = sizeof word - 1;
    if (strncmp(params, word, length) != 0)
        return;
    const char *rest = params + length + (params[length] == ' ');
    memmove(params, rest, strlen(rest) + 1);
}

/* Here k belongs to the question, not to the method. */
static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    const fb_setting *k = fb_section_find(section, "k");
    if (k)
        return FB_FAIL(error, FB_INVALID,
                       "%s: all methods of a recall study get the same k; set it in [experiment]",
                       k->origin);
    const size_t first = variants->count;
    FB_TRY(fb_method_variants(section, variants, error));
    for (size_t i = first; i < variants->count; i++) {
        fb_variant *variant = &variants->items[i];
        if (fb_variant_is_external(variant))
            continue;
        const fb_method *method;
        FB_TRY(fb_method_find(variant->algorithm, &method, error));
        if (!(method->learner->abilities & FB_FINDS_NEIGHBORS))
            return FB_FAIL(error, FB_INVALID,
                           "%s: %s finds no neighbours; use a knn or rsfk method, or a command",
                           section->origin, method->info.name);
        drop_default_k(variant->params);
        drop_default_k(variant->shaping);
    }
    return FB_OK;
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
    const fb_matrix test_rows = fb_dataset_matrix(test);
    if (options.scale == FB_SCALE_NONE)
        FB_TRY(fb_check_rows(FB_EUCLIDEAN, fb_dataset_matrix(data), test->rows ? &test_rows : NULL,
                             error));
    fb_shared_input_note_dataset(shared, &options, data);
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
    const fb_status status = fb_classify_gather(work, rows, queries, (fb_scale)rule->scale, error);
    fb_split_free(&split);
    return status;
}

static fb_status prepare(void *opaque, const fb_cell *cell, fb_error *error)
{
    if (cell->same_trial)
        return FB_OK;
    recall_state *state = opaque;
    const recall_rule *rule = cell->parts[RULE_PART].bytes;
    const uint64_t seed = fb_seed_for(cell->seed, cell->round);
    FB_TRY(gather(&state->work, cell, seed, error));
    const fb_matrix queries = fb_dataset_matrix(&state->work.test);
    fb_truth_free(&state->truth);
    FB_TRY(fb_truth_find(&state->truth, fb_dataset_matrix(&state->work.train),
                         queries.rows ? &queries : NULL, (size_t)cell->point.axes[K_AXIS],
                         rule->recall_rows, fb_seed_for(seed, 1), cell->variant.gpu, cell->context,
                         error));
    free(state->lists);
    state->lists = fb_alloc(state->truth.queries.rows, state->truth.k * sizeof *state->lists);
    return state->lists ? FB_OK : FB_OUT_OF_MEMORY(error);
}

static const fb_matrix *queries_of(const recall_state *state)
{
    return state->work.test.rows ? &state->truth.queries : NULL;
}

static fb_status run_method(recall_state *state, const fb_cell *cell, fb_outcome *outcome,
                            fb_error *error)
{
    const fb_method *method;
    FB_TRY(fb_method_find(cell->variant.algorithm, &method, error));
    fb_params params = cell->variant.values;
    params.k = state->truth.k;
    fb_trained *trained = &state->work.trained;
    const double began = fb_now();
    FB_TRY(fb_trained_fit(trained, method, &params, state->truth.rows, NULL, cell->context, error));
    const double built = fb_now();
    const fb_trace building = fb_context_take_trace(cell->context);
    FB_TRY(fb_trained_search(trained, queries_of(state), state->lists, cell->context, error));
    outcome->values[SEARCH_S] = fb_now() - built;
    outcome->values[BUILD_S] = built - began;
    const fb_trace searching = fb_context_take_trace(cell->context);
    if (method->info.gpu)
        outcome->values[KERNEL_S] = building.kernel_s + searching.kernel_s;
    fb_outcome_trace(outcome, "build", &building);
    fb_outcome_trace(outcome, "search", &searching);
    return FB_OK;
}

static fb_status measure(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    recall_state *state = opaque;
    const fb_truth *truth = &state->truth;
    double *values = outcome->values;
    /* No method may pass on the answer that the one before it left behind. */
    memset(state->lists, 0xff, truth->queries.rows * truth->k * sizeof *state->lists);
    if (fb_variant_is_external(&cell->variant)) {
        fb_external_times times;
        FB_TRY(fb_external_neighbors(cell, truth->rows, queries_of(state), truth->k, state->lists,
                                     &times, outcome, error));
        values[BUILD_S] = times.train_s;
        values[SEARCH_S] = times.predict_s;
    } else {
        FB_TRY(run_method(state, cell, outcome, error));
    }
    values[ROWS] = (double)truth->rows.rows;
    values[POINTS] = (double)truth->queries.rows;
    values[TOTAL_S] = values[BUILD_S] + values[SEARCH_S];
    const double seconds = queries_of(state) ? values[SEARCH_S] : values[TOTAL_S];
    values[POINTS_PER_S] = seconds > 0 ? values[POINTS] / seconds : NAN;
    return FB_OK;
}

static fb_status check(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const recall_state *state = opaque;
    const fb_method *method = state->work.trained.method; /* NULL for a command */
    const bool exact = method && method->agreement != FB_APPROXIMATE;
    if (method && fb_method_is_reference(method))
        fb_outcome_reference(outcome);
    if (!*outcome->wrong)
        FB_TRY(fb_check_neighbors(state->truth.rows, queries_of(state), state->truth.k,
                                  state->lists, exact, fb_seed_for(cell->seed, cell->round),
                                  outcome, error));
    if (*outcome->wrong)
        return FB_OK;
    outcome->values[RECALL] = fb_truth_recall(&state->truth, state->lists);
    outcome->values[SAMPLED_ROWS] = (double)state->truth.count;
    if (exact && outcome->values[RECALL] < 1)
        fb_outcome_wrong(outcome, "an exact method has a recall of %.6f", outcome->values[RECALL]);
    return FB_OK;
}

static void discard(void *opaque)
{
    fb_classify_discard(&((recall_state *)opaque)->work);
}

static void release(void *opaque)
{
    recall_state *state = opaque;
    fb_classify_release(&state->work);
    fb_truth_free(&state->truth);
    free(state->lists);
    state->lists = NULL;
}

/* clang-format off */
#define MEASURES {{.column = "recall"}, {.column = "points_per_s"}, {"total_s", .gated = true}}

#define CELLS                                                                                      \
    .columns = columns, .variants = list_variants, .locate = fb_source_locate, .load = load,       \
    .state_size = sizeof(recall_state), .start = fb_method_variant_start, .prepare = prepare,      \
    .measure = measure, .check = check, .discard = discard, .release = release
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
