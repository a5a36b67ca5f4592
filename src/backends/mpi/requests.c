/* Each request takes the same steps: make room, agree that all could, move the input, work, agree
 * that all succeeded, move the answers. So no rank waits for data from one that has given up. */
#include "backends/mpi/requests.h"

#include "backends/gpu/gpu.h"
#include "backends/mpi/merge.h"
#include "backends/mpi/messages.h"
#include "core/clock.h"
#include "core/memory.h"
#include "index/heap.h"

#include <stdlib.h>

typedef struct {
    fb_mpi_group *group;
    const fb_mpi_request *request;
    fb_index_part *part;
    fb_mpi_request_data data;
    fb_arena scratch;
    double since; /* the start of the phase under way */
    fb_context *context;
    fb_error *error;
} task;

/* Rank 0 works in its caller's memory, and only reads what was const. */
static void *room(task *job, const void *callers, size_t count, size_t size)
{
    return job->group->rank == 0 ? (void *)callers : fb_arena_alloc(&job->scratch, count, size);
}

static fb_status agree_on_room(task *job)
{
    return fb_mpi_agree(job->group, job->scratch.failed ? FB_OUT_OF_MEMORY(job->error) : FB_OK,
                        job->error);
}

static void end_phase(task *job, const char *name)
{
    job->since = fb_trace_phase(&job->context->trace, name, job->since);
}

/* The back end has recorded the phases of the work itself. */
static fb_status agree_on_work(task *job, fb_status status)
{
    job->since = fb_now();
    status = fb_mpi_agree(job->group, status, job->error);
    end_phase(job, "wait for ranks");
    return status;
}

static fb_slice own_slice(const task *job)
{
    return fb_mpi_slice(job->group, job->group->rank, job->request->count);
}

static fb_status gather(task *job, fb_neighbor *answers, size_t width)
{
    fb_mpi_gather(job->group, answers, job->request->count, width * sizeof *answers);
    end_phase(job, "messages");
    return FB_OK;
}

static fb_status merge(task *job, fb_neighbor *lists, size_t count)
{
    FB_TRY(fb_mpi_merge(job->group, lists, count, job->request->k, job->error));
    end_phase(job, "merge");
    return FB_OK;
}

static fb_status start(task *job)
{
    return fb_mpi_agree(
        job->group, job->request->gpu ? fb_gpu_start(job->context, job->error) : FB_OK, job->error);
}

static fb_status prepare_part(task *job)
{
    const fb_mpi_request *request = job->request;
    fb_index_part *part = job->part;
    if (!part->backend)
        return FB_FAIL(job->error, FB_UNAVAILABLE, "this build has no %s back end",
                       request->backend);
    const fb_slice held = request->options.shard ? own_slice(job) : (fb_slice){0, request->count};
    part->shard = request->options.shard;
    part->first_row = held.first;
    part->rows = (fb_matrix){job->data.values, held.count, request->features};
    if (job->group->rank == 0)
        return FB_OK;
    part->rows.values = part->own_rows = fb_alloc(held.count, request->features * sizeof(float));
    if (part->own_rows)
        return FB_OK;
    return FB_FAIL(job->error, FB_NO_MEMORY, "out of memory for %zu rows of %zu features",
                   held.count, request->features);
}

static fb_status build_part(task *job)
{
    const fb_mpi_request *request = job->request;
    fb_index_part *part = job->part;
    FB_TRY(fb_mpi_agree(job->group, prepare_part(job), job->error));
    void *values = (void *)part->rows.values;
    const size_t row_bytes = request->features * sizeof(float);
    if (request->options.shard)
        fb_mpi_scatter(job->group, values, request->count, row_bytes);
    else
        fb_mpi_broadcast(job->group, values, request->count * row_bytes);
    end_phase(job, "messages");

    fb_status status = FB_OK;
    job->context->trace.path[0] = 0;
    if (part->rows.rows > 0)
        status = part->backend->build(part->rows, &request->options, &part->index, job->context,
                                      job->error);
    part->building = job->context->trace;
    return agree_on_work(job, status);
}

/* Where the list holds the costs that the request names; the end of it if it names none. */
static fb_costs_part **find_costs(const task *job)
{
    fb_costs_part **link = &job->part->costs;
    while (*link && (*link)->number != job->request->costs)
        link = &(*link)->next;
    return link;
}

static const fb_row_costs *named_costs(const task *job)
{
    const fb_costs_part *costs = *find_costs(job);
    return costs ? costs->built : NULL;
}

static void free_costs(fb_index_part *part, fb_costs_part **link)
{
    fb_costs_part *costs = *link;
    if (!costs)
        return;
    *link = costs->next;
    fb_row_costs_free(part->index, costs->built);
    free(costs);
}

static void free_part(fb_index_part *part)
{
    while (part->costs)
        free_costs(part, &part->costs);
    fb_index_free(part->index);
    free(part->own_rows);
    *part = (fb_index_part){0};
}

/* FB_MPI_NEAREST or FB_MPI_CHEAPEST on a copied base: each rank answers some queries. */
static fb_status answer_slice(task *job)
{
    const fb_mpi_request *request = job->request;
    const fb_index *index = job->part->index;
    const size_t k = request->k, count = own_slice(job).count;
    const size_t row_bytes = index->rows.features * sizeof(float);
    float *values = room(job, job->data.values, count, row_bytes);
    fb_neighbor *lists = room(job, job->data.answer, count, k * sizeof *lists);
    uint32_t *groups = NULL, *barred = NULL;
    if (request->groups) {
        groups = room(job, job->data.groups, index->rows.rows, sizeof *groups);
        barred = room(job, job->data.barred, count, sizeof *barred);
    }
    FB_TRY(agree_on_room(job));
    fb_mpi_scatter(job->group, values, request->count, row_bytes);
    if (request->groups) {
        fb_mpi_broadcast(job->group, groups, index->rows.rows * sizeof *groups);
        fb_mpi_scatter(job->group, barred, request->count, sizeof *barred);
    }
    end_phase(job, "messages");

    const fb_cheapest_query query = {
        {values, count, index->rows.features}, named_costs(job), groups, barred};
    fb_status status = FB_OK;
    if (count > 0 && request->kind == FB_MPI_NEAREST)
        status = index->ops->nearest(index, query.queries, k, lists, job->context, job->error);
    else if (count > 0)
        status = index->ops->cheapest(index, &query, lists, job->context, job->error);
    FB_TRY(agree_on_work(job, status));
    return gather(job, lists, k);
}

static fb_status search_shard(task *job, fb_matrix queries, fb_neighbor *lists)
{
    const fb_index *index = job->part->index;
    const size_t k = job->request->k;
    if (!index) {
        fb_heap_clear(lists, queries.rows * k);
        return FB_OK;
    }
    FB_TRY(index->ops->nearest(index, queries, k, lists, job->context, job->error));
    for (size_t i = 0; i < queries.rows * k; i++) {
        if (lists[i].row != FB_NO_ROW)
            lists[i].row += (uint32_t)job->part->first_row;
    }
    return FB_OK;
}

/* FB_MPI_NEAREST on a sharded base: each rank answers every query from its own rows. */
static fb_status answer_from_shards(task *job)
{
    const size_t count = job->request->count;
    const size_t features = job->part->rows.features;
    float *values = room(job, job->data.values, count, features * sizeof *values);
    fb_neighbor *lists = room(job, job->data.answer, count, job->request->k * sizeof *lists);
    FB_TRY(agree_on_room(job));
    fb_mpi_broadcast(job->group, values, count * features * sizeof *values);
    end_phase(job, "messages");
    FB_TRY(agree_on_work(job, search_shard(job, (fb_matrix){values, count, features}, lists)));
    return merge(job, lists, count);
}

/* Two kernels may cut the pairs into different tiles, and their shares would then miss some. */
static fb_status check_same_kernel(task *job)
{
    const char *ours = job->part->building.path;
    fb_trace leader = job->part->building;
    fb_mpi_broadcast(job->group, leader.path, sizeof leader.path);
    if (strcmp(ours, leader.path) == 0)
        return FB_OK;
    return FB_FAIL(job->error, FB_INVALID,
                   "it runs '%s' but rank 0 runs '%s'; set kernel to one that all nodes have", ours,
                   leader.path);
}

static fb_status share_graph(task *job)
{
    const fb_index *index = job->part->index;
    const size_t k = job->request->k;
    fb_neighbor *lists = room(job, job->data.answer, index->rows.rows, k * sizeof *lists);
    FB_TRY(agree_on_room(job));
    FB_TRY(fb_mpi_agree(job->group, check_same_kernel(job), job->error));
    end_phase(job, "messages");
    const fb_share share = {job->group->rank, job->group->size};
    FB_TRY(agree_on_work(job, index->ops->graph(index, k, share, lists, job->context, job->error)));
    return merge(job, lists, index->rows.rows);
}

static fb_status look_outside(task *job)
{
    const fb_index *index = job->part->index;
    const fb_outside_query *whole = &job->data.outside;
    const size_t indexed = index->rows.rows;
    const size_t count = own_slice(job).count;
    uint32_t *components = room(job, whole->components, indexed, sizeof *components);
    float *bounds = room(job, whole->bounds, indexed, sizeof *bounds);
    uint32_t *rows = room(job, whole->rows, count, sizeof *rows);
    fb_neighbor *found = room(job, job->data.answer, count, sizeof *found);
    FB_TRY(agree_on_room(job));
    fb_mpi_broadcast(job->group, components, indexed * sizeof *components);
    fb_mpi_broadcast(job->group, bounds, indexed * sizeof *bounds);
    fb_mpi_scatter(job->group, rows, job->request->count, sizeof *rows);
    end_phase(job, "messages");

    const fb_outside_query query = {components, bounds, rows, count, named_costs(job)};
    fb_status status = FB_OK;
    if (count > 0)
        status = index->ops->outside(index, &query, found, job->context, job->error);
    FB_TRY(agree_on_work(job, status));
    return gather(job, found, 1);
}

static fb_status build_costs(task *job)
{
    fb_index_part *part = job->part;
    const size_t bytes = part->rows.rows * sizeof(float);
    fb_costs_part *costs = calloc(1, sizeof *costs + bytes);
    fb_status status =
        fb_mpi_agree(job->group, costs ? FB_OK : FB_OUT_OF_MEMORY(job->error), job->error);
    if (!costs || status != FB_OK) {
        free(costs);
        return status;
    }
    costs->number = job->request->costs;
    costs->next = part->costs;
    part->costs = costs;
    if (job->group->rank == 0)
        memcpy(costs->values, job->data.values, bytes);
    fb_mpi_broadcast(job->group, costs->values, bytes);
    end_phase(job, "messages");
    status =
        agree_on_work(job, part->index->ops->build_costs(part->index, costs->values, &costs->built,
                                                         job->context, job->error));
    if (status != FB_OK)
        free_costs(part, &part->costs);
    return status;
}

static fb_status carry_out(task *job)
{
    switch (job->request->kind) {
    case FB_MPI_START:
        return start(job);
    case FB_MPI_BUILD: {
        const fb_status status = build_part(job);
        if (status != FB_OK)
            free_part(job->part);
        return status;
    }
    case FB_MPI_NEAREST:
        return job->part->shard ? answer_from_shards(job) : answer_slice(job);
    case FB_MPI_GRAPH:
        return share_graph(job);
    case FB_MPI_OUTSIDE:
        return look_outside(job);
    case FB_MPI_BUILD_COSTS:
        return build_costs(job);
    case FB_MPI_FREE_COSTS:
        free_costs(job->part, find_costs(job));
        break;
    case FB_MPI_CHEAPEST:
        return answer_slice(job);
    case FB_MPI_FREE:
        free_part(job->part);
        break;
    case FB_MPI_DISMISS:
        break;
    }
    return FB_OK;
}

fb_status fb_mpi_request_answer(fb_mpi_group *group, const fb_mpi_request *request,
                                fb_index_part *part, fb_mpi_request_data data, fb_context *context,
                                fb_error *error)
{
    task job = {group, request, part, data, .since = fb_now(), .context = context, .error = error};
    context->threads = request->threads;
    const fb_status status = carry_out(&job);
    fb_arena_free(&job.scratch);
    return status;
}

fb_status fb_mpi_request_send(fb_mpi_group *group, fb_mpi_request request, fb_index_part *part,
                              fb_mpi_request_data data, fb_context *context, fb_error *error)
{
    request.threads = context->threads;
    for (size_t rank = 1; rank < group->size; rank++)
        fb_mpi_send(group, rank, &request, sizeof request);
    return fb_mpi_request_answer(group, &request, part, data, context, error);
}
