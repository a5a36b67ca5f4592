#include "learners/opf/supervised.h"

#include "core/clock.h"
#include "graph/spanning_tree.h"
#include "learners/opf/class_costs.h"
#include "learners/opf/predecessors.h"

#include <math.h>
#include <stdlib.h>

static fb_status allocate(fb_trained *trained, fb_error *error)
{
    trained->state = calloc(1, sizeof(fb_forest));
    if (!trained->state)
        return FB_OUT_OF_MEMORY(error);
    return fb_forest_init(trained->state, trained->rows.rows, error);
}

static void release(void *state)
{
    fb_forest_free(state);
    free(state);
}

static fb_status build_costs(fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_index *index = trained->index;
    return index->ops->build_costs(index, fb_trained_forest(trained)->costs, &trained->costs,
                                   context, error);
}

fb_status fb_opf_begin(fb_trained *trained, bool distinct, fb_context *context, fb_error *error)
{
    FB_TRY(fb_trained_build_index(trained, distinct, context, error));
    return allocate(trained, error);
}

fb_status fb_opf_finish(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_find_predecessors(trained->state, context, error));
    return build_costs(trained, context, error);
}

fb_status fb_opf_span(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_opf_begin(trained, true, context, error));
    return fb_spanning_tree(trained->index, NULL, fb_trained_forest(trained)->edges, context,
                            error);
}

static fb_status find_paths(fb_trained *trained, fb_context *context, fb_error *error)
{
    enum { LEAST_FOR_A_DEVICE = 20000 };
    const fb_index_ops *ops = trained->index->ops;
    fb_forest *forest = trained->state;
    if (ops->boundary_paths && forest->rows >= LEAST_FOR_A_DEVICE) {
        const fb_boundary_paths paths = {forest->rows,       forest->edges, trained->labels,
                                         forest->prototypes, forest->costs, forest->predecessors};
        fb_forest_keep_labels(forest, trained->labels, fb_context_threads(context));
        return ops->boundary_paths(&paths, context, error);
    }
    const double start = fb_now();
    FB_TRY(fb_forest_propagate(forest, trained->labels, context, error));
    fb_trace_phase(&context->trace, "costs", start);
    return FB_OK;
}

fb_status fb_opf_propagate(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(find_paths(trained, context, error));
    return build_costs(trained, context, error);
}

fb_status fb_opf_fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_opf_span(trained, context, error));
    return fb_opf_propagate(trained, context, error);
}

static fb_status restore(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_trained_index_costs(trained, fb_trained_forest(trained)->costs, context, error);
}

static size_t width(const fb_trained *trained)
{
    (void)trained;
    return 1;
}

static fb_status search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    const fb_cheapest_query query = {.queries = *queries, .costs = trained->costs};
    return trained->index->ops->cheapest(trained->index, &query, found, context, error);
}

static fb_status decide(const fb_trained *trained, const fb_neighbor *found, size_t count,
                        int32_t *labels, fb_context *context, fb_error *error)
{
    (void)context, (void)error;
    const fb_forest *forest = trained->state;
    for (size_t q = 0; q < count; q++)
        labels[q] = forest->labels[found[q].row];
    return FB_OK;
}

/* In inverse proportion to the least cost in each class. */
static fb_status score(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                       float *scores, fb_context *context, fb_error *error)
{
    FB_TRY(fb_find_class_costs(trained, trained->state, queries, scores, context, error));
    for (size_t q = 0; q < queries.rows; q++) {
        const float least = found[q].distance;
        for (size_t c = 0; c < trained->classes; c++, scores++)
            *scores = *scores == least ? 1 : least / *scores;
    }
    return FB_OK;
}

static size_t list_arrays(const fb_trained *trained, fb_word_array arrays[FB_CODEC_ARRAYS])
{
    const fb_forest *forest = trained->state;
    arrays[0] = (fb_word_array){forest->labels, forest->rows};
    arrays[1] = (fb_word_array){forest->costs, forest->rows};
    arrays[2] = (fb_word_array){forest->predecessors, forest->rows};
    return 3;
}

/* What is wrong with a row, or NULL. */
static const char *row_fault(const fb_forest *forest, size_t classes, size_t row)
{
    if ((uint32_t)forest->labels[row] >= classes)
        return "an assigned class that has no name";
    if (!isfinite(forest->costs[row]) || signbit(forest->costs[row]))
        return "a cost that is negative or not finite";
    if (forest->predecessors[row] != FB_NO_ROW && forest->predecessors[row] >= forest->rows)
        return "a predecessor that is no row";
    return NULL;
}

static fb_status check(const fb_trained *trained, fb_error *error)
{
    for (size_t row = 0; row < trained->rows.rows; row++) {
        const char *fault = row_fault(trained->state, trained->classes, row);
        if (fault)
            return FB_FAIL(error, FB_INVALID, "row %zu has %s", row + 1, fault);
    }
    return FB_OK;
}

const fb_predictor fb_opf_predictor = {
    .restore = restore,
    .width = width,
    .search = search,
    .decide = decide,
    .score = score,
    .release = release,
    .file = {"an OPF method", 3, 0, allocate, list_arrays, check},
};

const fb_learner fb_learner_supervised = {
    .name = "supervised",
    .summary = "OPF on the complete graph",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST,
    .fit = fb_opf_fit,
    .predictor = &fb_opf_predictor,
};
