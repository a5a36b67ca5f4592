#include "methods/trained.h"

#include "backends/backends.h"
#include "core/memory.h"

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
    trained->costs = NULL;
    trained->index = NULL;
}

fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error)
{
    const fb_learner *learner = method->learner;
    *trained = (fb_trained){method, learner, *params,
                            rows,   labels,  .classes = count_classes(labels, rows.rows)};
    if (fb_trained_can(trained, FB_NEEDS_LABELS) && !labels)
        return FB_FAIL(error, FB_INVALID, "%s needs labelled rows", method->info.name);
    if (rows.rows == 0)
        return FB_FAIL(error, FB_INVALID, "there are no rows to train on");
    FB_TRY(fb_method_check(&method->info, params, error));
    context->threads = params->threads;
    const fb_status status = (method->fit ? method->fit : learner->fit)(trained, context, error);
    if (status != FB_OK)
        fb_trained_free(trained);
    return status;
}

fb_status fb_trained_restore(fb_trained *trained, fb_context *context, fb_error *error)
{
    free_index(trained);
    context->threads = trained->params.threads;
    const fb_status status = trained->learner->restore(trained, context, error);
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

size_t fb_trained_width(const fb_trained *trained)
{
    return trained->learner->width(trained);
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
    return trained->learner->search(trained, queries, found, context, error);
}

fb_status fb_trained_predict(const fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error)
{
    FB_TRY(fb_trained_search(trained, &queries, found, context, error));
    return trained->learner->decide(trained, found, queries.rows, labels, error);
}

void fb_trained_free(fb_trained *trained)
{
    free_index(trained);
    if (trained->learner && trained->learner->release)
        trained->learner->release(trained->state);
    *trained = (fb_trained){0};
}
