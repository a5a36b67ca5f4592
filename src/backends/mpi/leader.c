/* Rank 0's side of a group: an index that turns each query into a request. */
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Every shard sees every query, so queries go out in batches of this size, with their lists. */
enum { SHARD_BATCH_BYTES = 16 << 20 };

typedef struct {
    fb_index head;
    fb_mpi_group *group;
    uint64_t number;
    fb_index_part *part;
} group_index;

typedef struct {
    fb_row_costs head;
    uint64_t number;
} group_costs;

static uint64_t number_of(const fb_row_costs *costs)
{
    return costs ? ((const group_costs *)costs)->number : 0;
}

static fb_status ask(const fb_index *index, fb_mpi_request request, fb_mpi_request_data data,
                     fb_context *context, fb_error *error)
{
    const group_index *shared = (const group_index *)index;
    request.index = shared->number;
    return fb_mpi_request_send(shared->group, request, shared->part, data, context, error);
}

static void group_free(fb_index *index)
{
    ask(index, (fb_mpi_request){.kind = FB_MPI_FREE}, (fb_mpi_request_data){0}, &(fb_context){0},
        NULL);
    free(((group_index *)index)->part);
    free(index);
}

static fb_status group_nearest(const fb_index *index, fb_matrix queries, size_t k,
                               fb_neighbor *lists, fb_context *context, fb_error *error)
{
    return ask(index, (fb_mpi_request){.kind = FB_MPI_NEAREST, .count = queries.rows, .k = k},
               (fb_mpi_request_data){.values = queries.values, .answer = lists}, context, error);
}

/* The whole graph is a valid answer for any share. */
static fb_status group_graph(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                             fb_context *context, fb_error *error)
{
    (void)share;
    return ask(index, (fb_mpi_request){.kind = FB_MPI_GRAPH, .k = k},
               (fb_mpi_request_data){.answer = lists}, context, error);
}

static fb_status group_outside(const fb_index *index, const fb_outside_query *query,
                               fb_neighbor *found, fb_context *context, fb_error *error)
{
    const fb_mpi_request request = {
        .kind = FB_MPI_OUTSIDE, .costs = number_of(query->costs), .count = query->count};
    return ask(index, request, (fb_mpi_request_data){.outside = *query, .answer = found}, context,
               error);
}

static fb_status group_cheapest(const fb_index *index, const fb_cheapest_query *query,
                                fb_neighbor *winners, fb_context *context, fb_error *error)
{
    const fb_mpi_request request = {.kind = FB_MPI_CHEAPEST,
                                    .costs = number_of(query->costs),
                                    .count = query->queries.rows,
                                    .k = 1,
                                    .groups = query->groups != NULL};
    const fb_mpi_request_data data = {query->queries.values, query->groups, query->barred,
                                      .answer = winners};
    return ask(index, request, data, context, error);
}

static fb_status group_build_costs(const fb_index *index, const float *costs, fb_row_costs **built,
                                   fb_context *context, fb_error *error)
{
    group_costs *shared = malloc(sizeof *shared);
    if (!shared)
        return FB_OUT_OF_MEMORY(error);
    *shared = (group_costs){{costs}, ++((const group_index *)index)->group->objects_built};
    const fb_status status =
        ask(index, (fb_mpi_request){.kind = FB_MPI_BUILD_COSTS, .costs = shared->number},
            (fb_mpi_request_data){.values = costs}, context, error);
    if (status == FB_OK)
        *built = &shared->head;
    else
        free(shared);
    return status;
}

static void group_free_costs(const fb_index *index, fb_row_costs *costs)
{
    ask(index, (fb_mpi_request){.kind = FB_MPI_FREE_COSTS, .costs = number_of(costs)},
        (fb_mpi_request_data){0}, &(fb_context){0}, NULL);
    free(costs);
}

static const fb_index_ops copied = {
    .free = group_free,
    .nearest = group_nearest,
    .graph = group_graph,
    .outside = group_outside,
    .cheapest = group_cheapest,
    .build_costs = group_build_costs,
    .free_costs = group_free_costs,
};

static size_t batch_rows(fb_matrix queries, size_t k)
{
    const size_t each = queries.features * sizeof(float) + k * sizeof(fb_neighbor);
    return fb_min_size(queries.rows, fb_divide_up(SHARD_BATCH_BYTES, each));
}

static fb_matrix batch_at(fb_matrix rows, size_t first, size_t most)
{
    return (fb_matrix){fb_row(rows, first), fb_min_size(most, rows.rows - first), rows.features};
}

static fb_status sharded_nearest(const fb_index *index, fb_matrix queries, size_t k,
                                 fb_neighbor *lists, fb_context *context, fb_error *error)
{
    const size_t batch = batch_rows(queries, k);
    for (size_t first = 0; first < queries.rows; first += batch)
        FB_TRY(group_nearest(index, batch_at(queries, first, batch), k, lists + first * k, context,
                             error));
    return FB_OK;
}

/* Copies k of k + 1 entries. The row itself may be missing, behind its lower duplicates. */
static void copy_without(size_t self, const fb_neighbor *from, size_t k, fb_neighbor *to)
{
    for (size_t i = 0; i < k; i++) {
        from += from->row == self;
        to[i] = *from++;
    }
}

static fb_status sharded_graph(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                               fb_context *context, fb_error *error)
{
    (void)share;
    const size_t batch = batch_rows(index->rows, k + 1);
    fb_neighbor *longer = fb_alloc(batch, (k + 1) * sizeof *longer);
    if (!longer)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = FB_OK;
    for (size_t first = 0; status == FB_OK && first < index->rows.rows; first += batch) {
        const fb_matrix queries = batch_at(index->rows, first, batch);
        status = group_nearest(index, queries, k + 1, longer, context, error);
        for (size_t i = 0; status == FB_OK && i < queries.rows; i++)
            copy_without(first + i, longer + i * (k + 1), k, lists + (first + i) * k);
    }
    free(longer);
    return status;
}

static const fb_index_ops sharded = {
    .free = group_free,
    .nearest = sharded_nearest,
    .graph = sharded_graph,
};

fb_status fb_mpi_index_build(const fb_backend *backend, fb_matrix rows,
                             const fb_index_options *options, fb_index **index, fb_context *context,
                             fb_error *error)
{
    group_index *shared = malloc(sizeof *shared);
    fb_index_part *part = malloc(sizeof *part);
    fb_mpi_request request = {
        .kind = FB_MPI_BUILD, .count = rows.rows, .features = rows.features, .options = *options};
    request.options.distinct &= !options->shard;
    snprintf(request.backend, sizeof request.backend, "%s", backend->name);
    fb_status status = shared && part ? FB_OK : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK) {
        *part = (fb_index_part){.backend = backend};
        *shared = (group_index){
            .group = context->group, .number = ++context->group->objects_built, .part = part};
        status = ask(&shared->head, request, (fb_mpi_request_data){.values = rows.values}, context,
                     error);
    }
    if (status != FB_OK) {
        free(shared);
        free(part);
        return status;
    }
    shared->head = *part->index;
    shared->head.ops = options->shard ? &sharded : &copied;
    shared->head.rows = rows;
    *index = &shared->head;
    return FB_OK;
}

fb_status fb_mpi_group_start(fb_context *context, bool gpu, fb_error *error)
{
    if (!context->group)
        return FB_OK;
    return fb_mpi_request_send(context->group, (fb_mpi_request){.kind = FB_MPI_START, .gpu = gpu},
                               NULL, (fb_mpi_request_data){0}, context, error);
}

void fb_mpi_group_dismiss(fb_mpi_group *group)
{
    fb_mpi_request_send(group, (fb_mpi_request){.kind = FB_MPI_DISMISS}, NULL,
                        (fb_mpi_request_data){0}, &(fb_context){0}, NULL);
}
