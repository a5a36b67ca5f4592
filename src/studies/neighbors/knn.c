/* The kNN study: search time against the number of queries, k and the number of ranks. Its
 * figures and speed-ups are those of the paper on exact kNN with Open MPI (docs/knn.md). */
#include "backends/mpi/group.h"
#include "core/clock.h"
#include "methods/trained.h"
#include "studies/checks/checks.h"
#include "studies/common/inputs.h"
#include "studies/common/variants.h"
#include "studies/neighbors/knn_inputs.h"

#include <stdlib.h>

enum { QUERIES, K };

static const fb_option keys[] = {
    [QUERIES] = {"queries", "numbers of queries; 0 stands for the kNN graph of the base",
                 FB_INTEGER(0, INT32_MAX), .preset = "1024", .flags = FB_OPTION_LIST},
    [K] = {"k", "numbers of neighbours", FB_INTEGER(1, INT32_MAX), .preset = "32",
           .flags = FB_OPTION_LIST},
    {0},
};

enum { BASE_ROWS, FEATURES, BUILD_S, SEARCH_S, TOTAL_S, KERNEL_S, QUERIES_PER_S };

static const fb_column columns[] = {
    [BASE_ROWS] = {.name = "base_rows"},
    [FEATURES] = {.name = "features"},
    [BUILD_S] = {"build_s", "Time to distribute and index the base", FB_SECONDS, FB_MEDIAN_AND_SD},
    [SEARCH_S] = {"search_s", "Search time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [TOTAL_S] = {"total_s", "Total time", FB_SECONDS, FB_MEDIAN_AND_SD},
    [KERNEL_S] = {"kernel_s", "GPU kernel time", FB_SECONDS, FB_MEDIAN},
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
    const fb_setting *k = fb_section_find(section, "k");
    if (k)
        return FB_FAIL(error, FB_INVALID,
                       "%s: in this study all methods get the same k; set it in [experiment]",
                       k->origin);
    const size_t first = variants->count;
    FB_TRY(fb_method_variants(section, variants, error));
    for (size_t i = first; i < variants->count; i++) {
        fb_variant *variant = &variants->items[i];
        const fb_method *method;
        FB_TRY(fb_method_find(variant->algorithm, &method, error));
        if (!(method->learner->abilities & FB_FINDS_NEIGHBORS) ||
            method->agreement != FB_AGREES_EXACTLY)
            return FB_FAIL(error, FB_INVALID,
                           "%s: this study times exact kNN methods, and %s is not one",
                           section->origin, method->info.name);
        fb_method_variant_describe(variant, method->info.params & ~(unsigned)FB_PARAMS_K);
    }
    return FB_OK;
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
    const fb_method *method;
    fb_params params;
    fb_knn_inputs inputs;
    const fb_matrix *queries; /* NULL for the graph */
    size_t answers;
    fb_neighbor *lists;
} knn_state;

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    knn_state *work = state;
    FB_TRY(fb_method_find(cell->variant.algorithm, &work->method, error));
    work->params = cell->variant.values;
    work->params.k = (uint64_t)cell->point.axes[K];
    const size_t queries = (size_t)cell->point.axes[QUERIES];
    FB_TRY(fb_knn_inputs_prepare(&work->inputs, cell, queries, error));
    work->queries = queries > 0 ? &work->inputs.queries : NULL;
    work->answers = queries > 0 ? queries : work->inputs.base.rows;
    free(work->lists);
    /* A k beyond the base is refused by the method, before it writes anything. */
    const size_t width = fb_min_size(work->params.k, work->inputs.base.rows);
    work->lists = fb_alloc_zero(work->answers, width * sizeof *work->lists);
    return work->lists ? FB_OK : FB_OUT_OF_MEMORY(error);
}

/* On rank 0, from one barrier to the next, as in the paper. */
static fb_status time_search(knn_state *work, fb_trained *index, fb_context *context,
                             double *seconds, fb_error *error)
{
    FB_TRY(fb_mpi_group_start(context, false, error));
    const double start = fb_now();
    FB_TRY(fb_trained_search(index, work->queries, work->lists, context, error));
    FB_TRY(fb_mpi_group_start(context, false, error));
    *seconds = fb_now() - start;
    return FB_OK;
}

static fb_status measure(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    knn_state *work = state;
    double *values = outcome->values;
    const fb_matrix base = work->inputs.base;
    fb_trained index;
    const double start = fb_now();
    FB_TRY(fb_trained_fit(&index, work->method, &work->params, base, NULL, cell->context, error));
    values[BUILD_S] = fb_now() - start;
    const fb_trace build = fb_context_take_trace(cell->context);
    const fb_status status = time_search(work, &index, cell->context, &values[SEARCH_S], error);
    const fb_trace search = fb_context_take_trace(cell->context);
    fb_trained_free(&index);
    FB_TRY(status);

    values[BASE_ROWS] = (double)base.rows;
    values[FEATURES] = (double)base.features;
    values[TOTAL_S] = values[BUILD_S] + values[SEARCH_S];
    values[QUERIES_PER_S] = (double)work->answers / values[SEARCH_S];
    if (work->method->info.gpu)
        values[KERNEL_S] = build.kernel_s + search.kernel_s;
    fb_outcome_trace(outcome, "build", &build);
    fb_outcome_trace(outcome, "search", &search);
    return FB_OK;
}

static fb_status check(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const knn_state *work = state;
    if (fb_method_is_reference(work->method) && !cell->context->group)
        fb_outcome_reference(outcome);
    return fb_check_neighbors(work->inputs.base, work->queries, work->params.k, work->lists, true,
                              cell->seed + cell->round, outcome, error);
}

static void release(void *state)
{
    knn_state *work = state;
    fb_knn_inputs_free(&work->inputs);
    free(work->lists);
}

const fb_study fb_study_knn = {
    .name = "knn",
    .summary = "exact kNN search time against the number of queries, k and ranks",
    .keys = keys,
    .axes = {[QUERIES] = "queries", [K] = "k"},
    .columns = columns,
    .presentation = &presentation,
    .variants = list_variants,
    .points = list_points,
    .locate = fb_source_locate,
    .load = load,
    .state_size = sizeof(knn_state),
    .start = fb_method_variant_start,
    .prepare = prepare,
    .measure = measure,
    .check = check,
    .release = release,
};
