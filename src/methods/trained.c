#include "methods/trained.h"

#include "backends/backends.h"
#include "core/memory.h"
#include "metric/check.h"

#include <math.h>

static const fb_extra_rows no_rows;

static size_t count_classes(const int32_t *labels, size_t rows)
{
    int32_t highest = -1;
    for (size_t row = 0; labels && row < rows; row++)
        highest = labels[row] > highest ? labels[row] : highest;
    return (size_t)highest + 1;
}

static void free_index(fb_trained *trained)
{
    fb_row_costs_free(trained->index, trained->costs);
    fb_index_free(trained->index);
    fb_copies_free(&trained->copies);
    trained->costs = NULL;
    trained->index = NULL;
}

static fb_status check_extra_rows(const fb_trained *trained, fb_error *error)
{
    const fb_extra_rows *extra = &trained->extra;
    const bool evaluates = fb_trained_can(trained, FB_NEEDS_EVALUATION);
    const char *kind = extra->labels ? "evaluation" : "unlabelled";
    if (!fb_trained_can(trained, extra->labels ? FB_NEEDS_EVALUATION : FB_TAKES_UNLABELLED))
        return FB_FAIL(error, FB_INVALID, "learner %s takes no %s rows", trained->learner->name,
                       kind);
    if (trained->params.evaluation_percent > 0 || trained->params.labelled_percent > 0)
        return FB_FAIL(error, FB_INVALID,
                       "give the %s rows, or draw a share of the training rows, but not both",
                       kind);
    if (extra->rows.rows == 0)
        return evaluates ? FB_FAIL(error, FB_INVALID, "there are no evaluation rows") : FB_OK;
    if (extra->rows.features != trained->rows.features)
        return FB_FAIL(error, FB_INVALID,
                       "the %s rows have %zu features, but the training rows have %zu", kind,
                       extra->rows.features, trained->rows.features);
    const fb_status status =
        fb_check_rows(&fb_metrics[trained->params.metric], extra->rows, NULL, error);
    if (status != FB_OK)
        fb_error_prefix(error, "the %s rows", kind);
    return status;
}

static fb_status check_shares(const fb_trained *trained, fb_error *error)
{
    if (fb_trained_can(trained, FB_NEEDS_EVALUATION) && trained->params.evaluation_percent == 0)
        return FB_FAIL(error, FB_INVALID,
                       "learner %s needs evaluation rows: give some, or set evaluation_percent",
                       trained->learner->name);
    if (fb_trained_can(trained, FB_TAKES_UNLABELLED) && trained->params.labelled_percent == 0)
        return FB_FAIL(error, FB_INVALID,
                       "learner %s needs unlabelled rows: give some, or set labelled_percent",
                       trained->learner->name);
    return FB_OK;
}

static fb_status draw_and_fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_method *method = trained->method;
    fb_own_rows drawn = {0};
    fb_status status = fb_trained_draw(trained, &drawn, context, error);
    if (status == FB_OK)
        status = (method->fit ? method->fit : trained->learner->fit)(trained, context, error);
    if (status == FB_OK)
        fb_trained_adopt(trained, &drawn);
    fb_own_rows_free(&drawn);
    trained->extra = no_rows;
    return status;
}

fb_status fb_trained_fit_with(fb_trained *trained, const fb_method *method, const fb_params *params,
                              fb_matrix rows, const int32_t *labels, const fb_extra_rows *extra,
                              fb_context *context, fb_error *error)
{
    *trained = (fb_trained){method, fb_method_learner(method, params), *params, rows,
                            labels, .extra = extra ? *extra : no_rows};
    trained->classes = fb_max_size(count_classes(labels, rows.rows),
                                   count_classes(trained->extra.labels, trained->extra.rows.rows));
    if (fb_trained_can(trained, FB_NEEDS_LABELS) && !labels)
        return FB_FAIL(error, FB_INVALID, "%s needs labelled rows", method->info.name);
    if (rows.rows == 0)
        return FB_FAIL(error, FB_INVALID, "there are no %srows to train on",
                       extra ? "labelled " : "");
    FB_TRY(fb_method_check(&method->info, params, error));
    FB_TRY(extra ? check_extra_rows(trained, error) : check_shares(trained, error));
    context->threads = params->threads;
    const fb_status status = draw_and_fit(trained, context, error);
    if (status != FB_OK)
        fb_trained_free(trained);
    return status;
}

fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error)
{
    return fb_trained_fit_with(trained, method, params, rows, labels, NULL, context, error);
}

fb_status fb_trained_restore(fb_trained *trained, fb_context *context, fb_error *error)
{
    free_index(trained);
    context->threads = trained->params.threads;
    const fb_status status = trained->learner->predictor->restore(trained, context, error);
    if (status != FB_OK)
        free_index(trained);
    return status;
}

fb_status fb_trained_build_index(fb_trained *trained, bool distinct, fb_context *context,
                                 fb_error *error)
{
    fb_index_options options = fb_method_index_options(trained->method, &trained->params);
    options.distinct = distinct;
    free_index(trained);
    return fb_index_build(trained->method->backend, trained->rows, &options, &trained->index,
                          context, error);
}

fb_status fb_trained_index_lists(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_trained_build_index(trained, true, context, error));
    return fb_copies_list(trained->index, &trained->copies, context, error);
}

fb_status fb_trained_lists(const fb_trained *trained, const fb_matrix *queries, size_t k,
                           fb_neighbor *lists, fb_context *context, fb_error *error)
{
    return fb_search_with_copies(trained->index, &trained->copies, queries, k, lists, context,
                                 error);
}

/* Training gives identical rows one cost, but a file may not; all its rows are then indexed. */
fb_status fb_trained_index_costs(fb_trained *trained, const float *costs, fb_context *context,
                                 fb_error *error)
{
    FB_TRY(fb_trained_build_index(trained, true, context, error));
    const uint32_t *original = trained->index->original;
    bool differ = false;
    for (size_t row = 0; original && row < trained->rows.rows; row++)
        differ |= costs[row] != costs[original[row]];
    if (differ)
        FB_TRY(fb_trained_build_index(trained, false, context, error));
    return trained->index->ops->build_costs(trained->index, costs, &trained->costs, context, error);
}

fb_status fb_learner_check_predicts(const fb_learner *learner, fb_error *error)
{
    if (!learner->predictor)
        return FB_FAIL(error, FB_INVALID,
                       "algorithm %s has no model to assign new rows with; algorithm opf has one",
                       learner->name);
    return FB_OK;
}

size_t fb_trained_width(const fb_trained *trained)
{
    return trained->learner->predictor->width(trained);
}

fb_status fb_trained_search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                            fb_context *context, fb_error *error)
{
    if (!queries && !fb_trained_can(trained, FB_FINDS_NEIGHBORS))
        return FB_FAIL(error, FB_INVALID, "%s is a classifier, and finds no neighbours",
                       trained->method->info.name);
    context->threads = trained->params.threads;
    if (queries)
        FB_TRY(fb_index_check(trained->index, *queries, context, error));
    if (queries && queries->rows == 0)
        return FB_OK;
    return trained->learner->predictor->search(trained, queries, found, context, error);
}

fb_status fb_trained_predict(const fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error)
{
    FB_TRY(fb_trained_search(trained, &queries, found, context, error));
    return trained->learner->predictor->decide(trained, found, queries.rows, labels, context,
                                               error);
}

typedef struct {
    size_t classes;
    const int32_t *labels;
    float *scores;
} score_table;

static void normalise_scores(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const score_table *table = state;
    for (size_t q = first; q < end; q++) {
        float *scores = table->scores + q * table->classes, *won = &scores[table->labels[q]];
        double sum = 0;
        for (size_t c = 0; c < table->classes; c++)
            sum += scores[c];
        for (size_t c = 0; c < table->classes; c++)
            scores[c] = (float)(scores[c] / sum);
        for (size_t c = 0; c < table->classes; c++) {
            if (&scores[c] != won && scores[c] == *won)
                *won = nextafterf(*won, 1);
        }
    }
}

fb_status fb_trained_score(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                           const int32_t *labels, float *scores, fb_context *context,
                           fb_error *error)
{
    if (queries.rows == 0)
        return FB_OK;
    memset(scores, 0, queries.rows * trained->classes * sizeof *scores);
    FB_TRY(trained->learner->predictor->score(trained, queries, found, scores, context, error));
    fb_parallel_for(fb_context_threads(context), queries.rows, fb_grain(4 * trained->classes),
                    normalise_scores, &(score_table){trained->classes, labels, scores});
    return FB_OK;
}

void fb_trained_free(fb_trained *trained)
{
    free_index(trained);
    if (trained->state)
        trained->learner->predictor->release(trained->state);
    fb_own_rows_free(&trained->own);
    *trained = (fb_trained){0};
}
