/* The kNN study: search time against the number of queries, k and the number of ranks. Its
 * figures and speed-ups are those of the paper on exact kNN with Open MPI (docs/knn.md). */
#include "studies/common/defaults.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"
#include "studies/common/variants.h"
#include "studies/neighbors/knn_inputs.h"
#include "studies/neighbors/search.h"

enum { QUERIES, K };

static const fb_option keys[] = {
    [QUERIES] = {"queries", "numbers of queries; 0 stands for the kNN graph of the base",
                 FB_INTEGER(0, INT32_MAX), .preset = "1024", .flags = FB_OPTION_LIST},
    [K] = {"k", "numbers of neighbours", FB_INTEGER(1, INT32_MAX), .preset = "32",
           .flags = FB_OPTION_LIST},
    FB_METRIC_KEY,
    {0},
};

enum { BASE_ROWS, FEATURES, QUERIES_PER_S = FB_SEARCH_COLUMNS };

static const fb_column columns[] = {
    [BASE_ROWS] = {.name = "base_rows"},
    [FEATURES] = {.name = "features"},
    [FB_SEARCH_BUILD_S] = {"build_s", "Time to distribute and index the base", FB_SECONDS,
                           FB_MEDIAN_AND_SD},
    [FB_SEARCH_SEARCH_S] = {"search_s", "Search time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [FB_SEARCH_TOTAL_S] = {"total_s", "Total time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [FB_SEARCH_KERNEL_S] = {"kernel_s", "GPU kernel time", FB_SECONDS, FB_MEDIAN},
    [QUERIES_PER_S] = {"queries_per_s", "Queries per second", FB_NUMBER, FB_MEDIAN},
    {0},
};

static const fb_presentation presentation = {
    .axes = {{"queries", .label = "Queries"},
             {"k", .label = "Neighbours k"},
             {"ranks", .label = "Ranks"}},
    .measures = {{"search_s", .gated = true}, {"build_s", .gated = true}},
    .speedups = {{"rank_speedup", "Speed-up over one rank", "search_s", "ranks", .from = "1"},
                 {"efficiency", "Parallel efficiency", "search_s", "ranks", "1",
                  .efficiency = true},
                 {"search_speedup", "Search speed-up", .measure = "search_s"}},
    .figures = {{"knn-queries", "time against queries",
                 .panels = {{.x = "queries", .y = "search_s", .pins = {{.axis = "k"}}}}},
                {"knn-k", "time against k",
                 .panels = {{.x = "k", .y = "search_s", .pins = {{.axis = "queries"}}}}},
                {"knn-ranks", "scaling",
                 .panels = {{.x = "ranks", .y = "rank_speedup", .pins = {{.axis = "k"}}},
                            {.x = "ranks", .y = "efficiency", .pins = {{.axis = "k"}}}}}},
    .baselines = {{.method = "knn-mpi"}},
};

static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    return fb_search_variants(section, true, variants, error);
}

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_source_options(source, &options, error));
    fb_numbers queries, k;
    FB_TRY(fb_key_numbers(&keys[QUERIES], &source->experiment, &queries, error));
    FB_TRY(fb_key_numbers(&keys[K], &source->experiment, &k, error));
    /* A graph is the largest job, so its zero goes last. */
    const size_t graphs = queries.values[0] == 0;
    for (size_t i = 0; i < queries.count; i++) {
        const double count = queries.values[(i + graphs) % queries.count];
        for (size_t j = 0; j < k.count; j++) {
            const fb_point point = {{[QUERIES] = count, [K] = k.values[j]},
                                    count > 0 ? count : (double)FB_MAX_ROWS};
            FB_TRY(fb_points_add(points, point, error));
        }
    }
    return FB_OK;
}

static fb_status load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    fb_numbers queries;
    FB_TRY(fb_key_numbers(&keys[QUERIES], &source->experiment, &queries, error));
    return fb_knn_inputs_load(source, (size_t)queries.values[queries.count - 1], shared, error);
}

typedef struct {
    fb_knn_inputs inputs;
    fb_search_task task;
} knn_state;

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    knn_state *work = state;
    const size_t queries = (size_t)cell->point.axes[QUERIES];
    FB_TRY(fb_knn_inputs_prepare(&work->inputs, cell, queries, error));
    return fb_search_prepare(&work->task, work->inputs.base,
                             queries > 0 ? &work->inputs.queries : NULL,
                             (size_t)cell->point.axes[K], error);
}

static void poison(void *state)
{
    fb_search_poison(&((knn_state *)state)->task);
}

static fb_status measure(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    fb_search_task *task = &((knn_state *)state)->task;
    FB_TRY(fb_search_measure(task, cell, outcome, error));
    double *values = outcome->values;
    values[BASE_ROWS] = (double)task->rows.rows;
    values[FEATURES] = (double)task->rows.features;
    values[QUERIES_PER_S] = (double)task->queries.rows / values[FB_SEARCH_SEARCH_S];
    return FB_OK;
}

static fb_status check(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    return fb_search_verify(&((knn_state *)state)->task, cell, outcome, error);
}

static void release(void *state)
{
    knn_state *work = state;
    fb_knn_inputs_free(&work->inputs);
    fb_search_free(&work->task);
}

const fb_study fb_study_knn = {
    .name = "knn",
    .summary = "exact kNN search time against the number of queries, k and ranks",
    .keys = keys,
    .axes = {[QUERIES] = "queries", [K] = "k"},
    .columns = columns,
    .presentation = &presentation,
    .variants = list_variants,
    .method_default = fb_source_default,
    .points = list_points,
    .locate = fb_source_locate,
    .load = load,
    .state_size = sizeof(knn_state),
    .start = fb_method_variant_start,
    .prepare = prepare,
    .poison = poison,
    .measure = measure,
    .check = check,
    .release = release,
};
