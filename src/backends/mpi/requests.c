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
    fb_scan_part *part;
    fb_mpi_request_data data;
    fb_arena scratch;
    double since; /* the start of the phase under way */
    fb_trace *trace;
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
    job->since = fb_trace_phase(job->trace, name, job->since);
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
    return fb_mpi_agree(job->group, job->request->gpu ? fb_gpu_start(job->error) : FB_OK,
                        job->error);
}

static fb_status prepare_part(task *job)
{
    const fb_mpi_request *request = job->request;
    fb_scan_part *part = job->part;
    if (request->gpu)
        FB_TRY(fb_gpu_start(job->error));
    if (!part->backend)
        return FB_FAIL(job->error, FB_UNAVAILABLE, "this build has no %s back end",
                       request->backend);
    const fb_slice held = request->shard ? own_slice(job) : (fb_slice){0, request->count};
    part->shard = request->shard;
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

static fb_status open_part(task *job)
{
    const fb_mpi_request *request = job->request;
    fb_scan_part *part = job->part;
    FB_TRY(fb_mpi_agree(job->group, prepare_part(job), job->error));
    void *values = (void *)part->rows.values;
    const size_t row_bytes = request->features * sizeof(float);
    if (request->shard)
        fb_mpi_scatter(job->group, values, request->count, row_bytes);
    else
        fb_mpi_broadcast(job->group, values, request->count * row_bytes);
    end_phase(job, "messages");

    const fb_scan_options options = {
        .threads = request->threads, .kernel = request->kernel, .distinct = request->distinct};
    fb_status status = FB_OK;
    job->trace->path[0] = 0;
    if (part->rows.rows > 0)
        status =
            fb_scan_open(part->backend, part->rows, &options, &part->index, job->trace, job->error);
    part->opening = *job->trace;
    return agree_on_work(job, status);
}

static void close_part(fb_scan_part *part)
{
    fb_scan_close(part->index);
    free(part->own_rows);
    free(part->own_costs);
    *part = (fb_scan_part){0};
}

/* FB_MPI_NEAREST or FB_MPI_CHEAPEST on a copied base: each rank answers some queries. */
static fb_status answer_slice(task *job)
{
    fb_scan *index = job->part->index;
    const size_t k = job->request->k;
    const size_t count = own_slice(job).count;
    const size_t row_bytes = index->rows.features * sizeof(float);
    float *values = room(job, job->data.values, count, row_bytes);
    fb_neighbor *lists = room(job, job->data.answer, count, k * sizeof *lists);
    FB_TRY(agree_on_room(job));
    fb_mpi_scatter(job->group, values, job->request->count, row_bytes);
    end_phase(job, "messages");

    const fb_matrix queries = {values, count, index->rows.features};
    fb_status status = FB_OK;
    if (count > 0 && job->request->kind == FB_MPI_NEAREST)
        status = index->backend->nearest(index, queries, k, lists, job->trace, job->error);
    else if (count > 0)
        status = index->backend->cheapest(index, queries, lists, job->trace, job->error);
    FB_TRY(agree_on_work(job, status));
    return gather(job, lists, k);
}

static fb_status search_shard(task *job, fb_matrix queries, fb_neighbor *lists)
{
    fb_scan *index = job->part->index;
    const size_t k = job->request->k;
    if (!index) {
        fb_heap_clear(lists, queries.rows * k);
        return FB_OK;
    }
    FB_TRY(index->backend->nearest(index, queries, k, lists, job->trace, job->error));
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
    const char *ours = job->part->opening.path;
    fb_trace leader = job->part->opening;
    fb_mpi_broadcast(job->group, leader.path, sizeof leader.path);
    if (strcmp(ours, leader.path) == 0)
        return FB_OK;
    return FB_FAIL(job->error, FB_INVALID,
                   "it runs '%s' but rank 0 runs '%s'; set kernel to one that all nodes have", ours,
                   leader.path);
}

static fb_status share_graph(task *job)
{
    fb_scan *index = job->part->index;
    const size_t k = job->request->k;
    fb_neighbor *lists = room(job, job->data.answer, index->rows.rows, k * sizeof *lists);
    FB_TRY(agree_on_room(job));
    FB_TRY(fb_mpi_agree(job->group, check_same_kernel(job), job->error));
    end_phase(job, "messages");
    const fb_share share = {job->group->rank, job->group->size};
    FB_TRY(
        agree_on_work(job, index->backend->graph(index, k, share, lists, job->trace, job->error)));
    return merge(job, lists, index->rows.rows);
}

static fb_status look_outside(task *job)
{
    fb_scan *index = job->part->index;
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

    const fb_outside_query query = {
        .components = components, .bounds = bounds, .rows = rows, .count = count};
    fb_status status = FB_OK;
    if (count > 0)
        status = index->backend->outside(index, &query, found, job->trace, job->error);
    FB_TRY(agree_on_work(job, status));
    return gather(job, found, 1);
}

static fb_status set_costs(task *job)
{
    fb_scan_part *part = job->part;
    float *costs = (float *)job->data.values;
    if (job->group->rank != 0) {
        if (!part->own_costs)
            part->own_costs = fb_alloc(part->rows.rows, sizeof *costs);
        costs = part->own_costs;
    }
    FB_TRY(fb_mpi_agree(job->group, costs ? FB_OK : FB_OUT_OF_MEMORY(job->error), job->error));
    fb_mpi_broadcast(job->group, costs, part->rows.rows * sizeof *costs);
    end_phase(job, "messages");
    return agree_on_work(job, part->backend->set_costs(part->index, costs, job->trace, job->error));
}

static fb_status carry_out(task *job)
{
    switch (job->request->kind) {
    case FB_MPI_START:
        return start(job);
    case FB_MPI_OPEN: {
        const fb_status status = open_part(job);
        if (status != FB_OK)
            close_part(job->part);
        return status;
    }
    case FB_MPI_NEAREST:
        return job->part->shard ? answer_from_shards(job) : answer_slice(job);
    case FB_MPI_GRAPH:
        return share_graph(job);
    case FB_MPI_OUTSIDE:
        return look_outside(job);
    case FB_MPI_SET_COSTS:
        return set_costs(job);
    case FB_MPI_CHEAPEST:
        return answer_slice(job);
    case FB_MPI_CLOSE:
        close_part(job->part);
        break;
    case FB_MPI_DISMISS:
        break;
    }
    return FB_OK;
}

fb_status fb_mpi_request_answer(fb_mpi_group *group, const fb_mpi_request *request,
                                fb_scan_part *part, fb_mpi_request_data data, fb_trace *trace,
                                fb_error *error)
{
    task job = {group, request, part, data, .since = fb_now(), .trace = trace, .error = error};
    const fb_status status = carry_out(&job);
    fb_arena_free(&job.scratch);
    return status;
}

fb_status fb_mpi_request_send(fb_mpi_group *group, const fb_mpi_request *request,
                              fb_scan_part *part, fb_mpi_request_data data, fb_trace *trace,
                              fb_error *error)
{
    for (size_t rank = 1; rank < group->size; rank++)
        fb_mpi_send(group, rank, request, sizeof *request);
    return fb_mpi_request_answer(group, request, part, data, trace, error);
}
