#include "methods/trained.h"

#include "core/memory.h"

#include <inttypes.h>
#include <stdlib.h>

fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error)
{
    *trained = (fb_trained){.method = method, .params = *params, .rows = rows, .labels = labels};
    if (method->family == FB_FAMILY_OPF && !labels)
        return FB_FAIL(error, FB_INVALID, "%s needs labelled rows", method->name);
    if (rows.rows == 0)
        return FB_FAIL(error, FB_INVALID, "there are no rows to train on");
    if (fb_trained_width(trained) > rows.rows)
        return FB_FAIL(error, FB_INVALID, "k = %" PRIu64 " is more than the %zu rows to search",
                       params->k, rows.rows);
    if (method->check)
        FB_TRY(method->check(params, error));
    FB_TRY(fb_method_start(method, error));
    const fb_status status = method->train(trained, context, error);
    if (status != FB_OK)
        fb_trained_free(trained);
    return status;
}

void fb_trained_adopt(fb_trained *trained, const fb_method *method, const fb_params *params,
                      fb_matrix rows, const int32_t *labels, fb_forest *forest)
{
    *trained = (fb_trained){method, *params, rows, labels, *forest, NULL};
    *forest = (fb_forest){0};
}

size_t fb_trained_width(const fb_trained *trained)
{
    return trained->method->family == FB_FAMILY_OPF ? 1 : trained->params.k;
}

fb_status fb_trained_search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                            fb_context *context, fb_error *error)
{
    const fb_method *method = trained->method;
    if (!queries && method->family == FB_FAMILY_OPF)
        return FB_FAIL(error, FB_INVALID, "%s is a classifier, and finds no neighbours",
                       method->name);
    if (!queries && trained->params.k >= trained->rows.rows)
        return FB_FAIL(error, FB_INVALID,
                       "k = %" PRIu64 " is more than the %zu other rows: in a kNN graph a row is "
                       "not its own neighbour",
                       trained->params.k, trained->rows.rows - 1);
    if (queries && queries->features != trained->rows.features)
        return FB_FAIL(error, FB_INVALID,
                       "the queries have %zu features, but the training rows have %zu",
                       queries->features, trained->rows.features);
    if (queries && queries->rows == 0)
        return FB_OK;
    FB_TRY(fb_method_start(method, error));
    return method->search(trained, queries, found, context, error);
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
                        int32_t *labels, fb_error *error)
{
    if (trained->method->family == FB_FAMILY_OPF) {
        for (size_t q = 0; q < count; q++)
            labels[q] = trained->forest.labels[found[q].row];
        return FB_OK;
    }
    if (!trained->labels)
        return FB_FAIL(error, FB_INVALID, "the training rows have no labels to vote with");
    size_t classes = 0;
    for (size_t row = 0; row < trained->rows.rows; row++)
        classes = fb_max_size(classes, (size_t)trained->labels[row] + 1);
    uint32_t *votes = fb_alloc_zero(classes, sizeof *votes);
    if (!votes)
        return FB_OUT_OF_MEMORY(error);
    const size_t k = trained->params.k;
    for (size_t q = 0; q < count; q++)
        labels[q] = vote(found + q * k, k, trained->labels, votes);
    free(votes);
    return FB_OK;
}

fb_status fb_trained_predict(fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error)
{
    FB_TRY(fb_trained_search(trained, &queries, found, context, error));
    return decide(trained, found, queries.rows, labels, error);
}

void fb_trained_free(fb_trained *trained)
{
    if (trained->method && trained->method->release)
        trained->method->release(trained);
    fb_forest_free(&trained->forest);
    *trained = (fb_trained){0};
}
