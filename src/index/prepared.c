#include "index/prepared.h"

#include "core/clock.h"
#include "core/memory.h"
#include "metric/check.h"
#include "metric/prepare.h"

#include <stdlib.h>

typedef struct {
    fb_index head;
    fb_index_ops ops; /* those that the inner index has */
    fb_index *inner;
    float *copy;  /* the prepared rows, if the host made any */
    float factor; /* an inner distance over an outer one: 1 or 2 */

    fb_inner_builder *builder;
    const fb_backend *backend;
    fb_index_options options; /* of the inner index */
} wrapper;

typedef struct {
    fb_row_costs head;
    fb_row_costs *inner;
    float scaled[];
} wrapped_costs;

static const wrapper *as_wrapper(const fb_index *index)
{
    return (const wrapper *)index;
}

static const fb_row_costs *inner_costs(const fb_row_costs *costs)
{
    return costs ? ((const wrapped_costs *)costs)->inner : NULL;
}

static void scale_up(const wrapper *index, const float *values, float *scaled)
{
    for (size_t row = 0; row < index->head.rows.rows; row++)
        scaled[row] = values[row] * index->factor;
}

static void scale_down(const wrapper *index, fb_neighbor *entries, size_t count)
{
    for (size_t i = 0; index->factor != 1 && i < count; i++)
        entries[i].distance /= index->factor;
}

/* Queries, and the index that can answer them. */
typedef struct {
    fb_prepared queries;
    const fb_index *index;
    fb_index *stand_in;
} prepared_call;

/* Rows of bits have a Euclidean index, which cannot count the differences from any other value. So
 * such queries get an index of their own, which costs little more than to answer one of them. */
static fb_status begin_call(const wrapper *index, fb_matrix queries, prepared_call *call,
                            fb_context *context, fb_error *error)
{
    const fb_metric *metric = index->head.metric;
    const bool on_bits = (metric->traits & FB_REDUCES_ON_BITS) && index->inner->metric != metric;
    *call = (prepared_call){{queries, NULL, true}, index->inner, NULL};
    if (index->copy || on_bits)
        FB_TRY(fb_prepare(metric, queries, fb_context_threads(context), &call->queries, error));
    if (!on_bits || call->queries.ordinary)
        return FB_OK;
    fb_index_options options = index->options;
    options.metric = metric->id;
    options.prepare_as = FB_METRIC_euclidean;
    FB_TRY(index->builder(index->backend, index->head.rows, &options, &call->stand_in, context,
                          error));
    call->index = call->stand_in;
    return FB_OK;
}

static void end_call(prepared_call *call)
{
    fb_index_free(call->stand_in);
    free(call->queries.copy);
}

static fb_status nearest(const fb_index *head, fb_matrix queries, size_t k, fb_neighbor *lists,
                         fb_context *context, fb_error *error)
{
    prepared_call call;
    fb_status status = begin_call(as_wrapper(head), queries, &call, context, error);
    if (status == FB_OK)
        status = call.index->ops->nearest(call.index, call.queries.rows, k, lists, context, error);
    if (status == FB_OK)
        scale_down(as_wrapper(head), lists, queries.rows * k);
    end_call(&call);
    return status;
}

static fb_status graph(const fb_index *head, size_t k, fb_share share, fb_neighbor *lists,
                       fb_context *context, fb_error *error)
{
    const fb_index *inner = as_wrapper(head)->inner;
    FB_TRY(inner->ops->graph(inner, k, share, lists, context, error));
    scale_down(as_wrapper(head), lists, head->rows.rows * k);
    return FB_OK;
}

static fb_status outside(const fb_index *head, const fb_outside_query *query, fb_neighbor *found,
                         fb_context *context, fb_error *error)
{
    const wrapper *index = as_wrapper(head);
    float *bounds = fb_alloc(head->rows.rows, sizeof *bounds);
    if (!bounds)
        return FB_OUT_OF_MEMORY(error);
    scale_up(index, query->bounds, bounds);
    fb_outside_query scaled = *query;
    scaled.bounds = bounds;
    scaled.costs = inner_costs(query->costs);
    const fb_status status =
        index->inner->ops->outside(index->inner, &scaled, found, context, error);
    if (status == FB_OK)
        scale_down(index, found, query->count);
    free(bounds);
    return status;
}

static fb_status cheapest(const fb_index *head, const fb_cheapest_query *query,
                          fb_neighbor *winners, fb_context *context, fb_error *error)
{
    prepared_call call;
    fb_row_costs *own_costs = NULL;
    fb_status status = begin_call(as_wrapper(head), query->queries, &call, context, error);
    const fb_index *inner = call.index;
    if (status == FB_OK && inner != as_wrapper(head)->inner)
        status = inner->ops->build_costs(inner, query->costs->costs, &own_costs, context, error);
    fb_cheapest_query prepared = *query;
    prepared.queries = call.queries.rows;
    prepared.costs = own_costs ? own_costs : inner_costs(query->costs);
    if (status == FB_OK)
        status = inner->ops->cheapest(inner, &prepared, winners, context, error);
    if (status == FB_OK)
        scale_down(as_wrapper(head), winners, query->queries.rows);
    fb_row_costs_free(inner, own_costs);
    end_call(&call);
    return status;
}

static fb_status build_costs(const fb_index *head, const float *values, fb_row_costs **built,
                             fb_context *context, fb_error *error)
{
    const fb_index *inner = as_wrapper(head)->inner;
    wrapped_costs *costs = malloc(sizeof *costs + head->rows.rows * sizeof(float));
    if (!costs)
        return FB_OUT_OF_MEMORY(error);
    costs->head.costs = values;
    scale_up(as_wrapper(head), values, costs->scaled);
    const fb_status status =
        inner->ops->build_costs(inner, costs->scaled, &costs->inner, context, error);
    if (status == FB_OK)
        *built = &costs->head;
    else
        free(costs);
    return status;
}

static void free_costs(const fb_index *head, fb_row_costs *costs)
{
    fb_row_costs_free(as_wrapper(head)->inner, ((wrapped_costs *)costs)->inner);
    free(costs);
}

static fb_status spanning_tree(const fb_index *head, const fb_tree_query *query, fb_edge *edges,
                               size_t *count, fb_context *context, fb_error *error)
{
    const wrapper *index = as_wrapper(head);
    const fb_tree_query inner = {inner_costs(query->costs),
                                 index->factor == 1 ? query->graph : NULL, query->k};
    FB_TRY(index->inner->ops->spanning_tree(index->inner, &inner, edges, count, context, error));
    for (size_t i = 0; i < *count; i++)
        edges[i].distance /= index->factor;
    return FB_OK;
}

static void free_wrapper(fb_index *head)
{
    fb_index_free(as_wrapper(head)->inner);
    free(as_wrapper(head)->copy);
    free(head);
}

const fb_index *fb_inner_index(const fb_index *index)
{
    return index->ops->free == free_wrapper ? as_wrapper(index)->inner : index;
}

static bool may_reduce(const wrapper *index)
{
    return (index->head.metric->traits & FB_ANY_REDUCTION) && index->backend->prefers_euclidean &&
           !index->options.by_formula;
}

/* Whether the Euclidean index of these rows would give the metric's own answers. */
static bool reduces(const wrapper *index, const fb_prepared *prepared)
{
    const unsigned traits = index->head.metric->traits;
    if (!may_reduce(index))
        return false;
    if (prepared->ordinary || (traits & FB_REDUCES) || index->backend->only_euclidean)
        return true;
    return (traits & FB_REDUCES_TO_HALF) && fb_halving_keeps_order(prepared->rows);
}

static fb_status prepare_on_host(wrapper *index, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_metric *metric = index->head.metric;
    const fb_matrix rows = index->head.rows;
    const fb_threads threads = fb_context_threads(context);
    index->head.magnitude = fb_magnitude(rows, threads);
    FB_TRY(fb_check_magnitude(metric, rows, NULL, index->head.magnitude, error));
    fb_prepared prepared;
    FB_TRY(fb_prepare(metric, rows, threads, &prepared, error));
    index->copy = prepared.copy;
    index->options.metric = reduces(index, &prepared) ? FB_METRIC_euclidean : metric->id;
    index->options.prepare_as = FB_METRIC_euclidean;
    fb_trace_phase(&context->trace, "prepare", start);
    return index->builder(index->backend, prepared.rows, &index->options, &index->inner, context,
                          error);
}

static fb_status build_inner(wrapper *index, fb_context *context, fb_error *error)
{
    if (may_reduce(index) && index->backend->prepares_rows && !context->group) {
        index->options.metric = FB_METRIC_euclidean;
        index->options.prepare_as = index->head.metric->id;
        index->head.magnitude = FB_ORDINARY_MOST;
        const fb_status status =
            index->backend->build(index->head.rows, &index->options, &index->inner, context, error);
        if (status != FB_INVALID)
            return status;
    }
    return prepare_on_host(index, context, error);
}

fb_status fb_prepared_index_build(fb_inner_builder *builder, const fb_backend *backend,
                                  fb_matrix rows, const fb_index_options *options, fb_index **built,
                                  fb_context *context, fb_error *error)
{
    wrapper *index = malloc(sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    const fb_metric *metric = &fb_metrics[options->metric];
    *index = (wrapper){
        .head = {&index->ops, metric, .rows = rows},
        .ops = {free_wrapper, nearest, graph, outside, cheapest, build_costs,
                .free_costs = free_costs},
        .builder = builder,
        .backend = backend,
        .options = *options,
    };
    const fb_status status = build_inner(index, context, error);
    if (status != FB_OK) {
        free_wrapper(&index->head);
        return status;
    }
    const fb_index *inner = index->inner;
    index->factor = (metric->traits & FB_REDUCES_TO_HALF) && inner->metric != metric ? 2 : 1;
    index->head.original = inner->original;
    index->head.list_length = inner->list_length;
    index->head.descends = inner->descends;
    index->head.order = inner->order;
    index->ops.spanning_tree = inner->ops->spanning_tree ? spanning_tree : NULL;
    index->ops.boundary_paths = inner->ops->boundary_paths;
    *built = &index->head;
    return FB_OK;
}
