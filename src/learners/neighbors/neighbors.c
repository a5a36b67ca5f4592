#include "learners/neighbors/neighbors.h"

#include "core/memory.h"
#include "learners/neighbors/recall.h"

#include <inttypes.h>
#include <stdlib.h>

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    if (trained->params.k > trained->rows.rows)
        return FB_FAIL(error, FB_INVALID, "k = %" PRIu64 " is more than the %zu rows to search",
                       trained->params.k, trained->rows.rows);
    FB_TRY(fb_trained_index_lists(trained, context, error));
    return fb_recall_reach(trained, trained->params.recall, NULL, context, error);
}

static size_t width(const fb_trained *trained)
{
    return trained->params.k;
}

static fb_status search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    const size_t k = trained->params.k;
    if (!queries && k >= trained->rows.rows)
        return FB_FAIL(error, FB_INVALID,
                       "k = %zu is more than the %zu other rows: in a kNN graph a row is not its "
                       "own neighbour",
                       k, trained->rows.rows - 1);
    return fb_trained_lists(trained, queries, k, found, context, error);
}

/* `votes` is all zero before and after. */
static int32_t vote(const fb_neighbor *list, size_t k, const int32_t *labels, uint32_t *votes)
{
    for (size_t i = 0; i < k; i++)
        votes[labels[list[i].row]]++;
    int32_t winner = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < k; i++) {
        const int32_t label = labels[list[i].row];
        if (votes[label] > most) {
            most = votes[label];
            winner = label;
        }
        votes[label] = 0;
    }
    return winner;
}

static fb_status decide(const fb_trained *trained, const fb_neighbor *found, size_t count,
                        int32_t *labels, fb_context *context, fb_error *error)
{
    (void)context;
    if (!trained->labels)
        return FB_FAIL(error, FB_INVALID, "the training rows have no labels to vote with");
    uint32_t *votes = fb_alloc_zero(trained->classes, sizeof *votes);
    if (!votes)
        return FB_OUT_OF_MEMORY(error);
    const size_t k = trained->params.k;
    for (size_t q = 0; q < count; q++)
        labels[q] = vote(found + q * k, k, trained->labels, votes);
    free(votes);
    return FB_OK;
}

static fb_status score(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                       float *scores, fb_context *context, fb_error *error)
{
    (void)context, (void)error;
    const size_t k = trained->params.k;
    for (size_t i = 0; i < queries.rows * k; i++)
        scores[i / k * trained->classes + (size_t)trained->labels[found[i].row]]++;
    return FB_OK;
}

static const fb_predictor predictor = {
    .restore = fit,
    .width = width,
    .search = search,
    .decide = decide,
    .score = score,
    .file = {.users = "a kNN or RSFK method"},
};

const fb_learner fb_learner_neighbors = {
    .name = "neighbors",
    .summary = "the vote of the k nearest rows",
    .abilities = FB_FINDS_NEIGHBORS,
    .fit = fit,
    .predictor = &predictor,
};
