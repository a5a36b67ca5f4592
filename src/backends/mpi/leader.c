/* Rank 0's side of a group: scan back ends that turn each call into a request. */
#include "backends/gpu/gpu.h"
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Every shard sees every query, so queries go out in batches of this size, with their lists. */
enum { SHARD_BATCH_BYTES = 16 << 20 };

typedef struct {
    fb_scan head;
    fb_mpi_group *group;
    uint64_t number;
    fb_scan_part part;
} group_scan;

static fb_status give(fb_scan *scan, fb_mpi_request request, fb_mpi_request_data data,
                      fb_trace *trace, fb_error *error)
{
    group_scan *shared = (group_scan *)scan;
    request.scan = shared->number;
    return fb_mpi_request_send(shared->group, &request, &shared->part, data, trace, error);
}

static void group_close(fb_scan *scan)
{
    give(scan, (fb_mpi_request){.kind = FB_MPI_CLOSE}, (fb_mpi_request_data){0}, NULL, NULL);
    free(scan);
}

static fb_status group_nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                               fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_mpi_request){.kind = FB_MPI_NEAREST, .count = queries.rows, .k = k},
                (fb_mpi_request_data){.values = queries.values, .answer = lists}, trace, error);
}

/* The whole graph is a valid answer for any share. */
static fb_status group_graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists,
                             fb_trace *trace, fb_error *error)
{
    (void)share;
    return give(scan, (fb_mpi_request){.kind = FB_MPI_GRAPH, .k = k},
                (fb_mpi_request_data){.answer = lists}, trace, error);
}

static fb_status group_outside(fb_scan *scan, const fb_outside_query *query, fb_neighbor *found,
                               fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_mpi_request){.kind = FB_MPI_OUTSIDE, .count = query->count},
                (fb_mpi_request_data){.outside = *query, .answer = found}, trace, error);
}

static fb_status group_set_costs(fb_scan *scan, const float *costs, fb_trace *trace,
                                 fb_error *error)
{
    return give(scan, (fb_mpi_request){.kind = FB_MPI_SET_COSTS},
                (fb_mpi_request_data){.values = costs}, trace, error);
}

static fb_status group_cheapest(fb_scan *scan, fb_matrix queries, fb_neighbor *winners,
                                fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_mpi_request){.kind = FB_MPI_CHEAPEST, .count = queries.rows, .k = 1},
                (fb_mpi_request_data){.values = queries.values, .answer = winners}, trace, error);
}

static const fb_scan_backend copied = {
    .name = "copied over ranks",
    .close = group_close,
    .nearest = group_nearest,
    .graph = group_graph,
    .outside = group_outside,
    .set_costs = group_set_costs,
    .cheapest = group_cheapest,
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

static fb_status sharded_nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                                 fb_trace *trace, fb_error *error)
{
    const size_t batch = batch_rows(queries, k);
    for (size_t first = 0; first < queries.rows; first += batch)
        FB_TRY(group_nearest(scan, batch_at(queries, first, batch), k, lists + first * k, trace,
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

static fb_status sharded_graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists,
                               fb_trace *trace, fb_error *error)
{
    (void)share;
    const size_t batch = batch_rows(scan->rows, k + 1);
    fb_neighbor *longer = fb_alloc(batch, (k + 1) * sizeof *longer);
    if (!longer)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = FB_OK;
    for (size_t first = 0; status == FB_OK && first < scan->rows.rows; first += batch) {
        const fb_matrix queries = batch_at(scan->rows, first, batch);
        status = group_nearest(scan, queries, k + 1, longer, trace, error);
        for (size_t i = 0; status == FB_OK && i < queries.rows; i++)
            copy_without(first + i, longer + i * (k + 1), k, lists + (first + i) * k);
    }
    free(longer);
    return status;
}

static const fb_scan_backend sharded = {
    .name = "sharded over ranks",
    .close = group_close,
    .nearest = sharded_nearest,
    .graph = sharded_graph,
};

fb_status fb_mpi_group_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                                 const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                                 fb_error *error)
{
    group_scan *shared = calloc(1, sizeof *shared);
    if (!shared)
        return FB_OUT_OF_MEMORY(error);
    shared->group = options->group;
    shared->number = ++options->group->scans_opened;
    shared->part.backend = backend;
    fb_mpi_request request = {
        .kind = FB_MPI_OPEN,
        .count = rows.rows,
        .gpu = fb_gpu() && backend == fb_gpu()->scan,
        .features = rows.features,
        .threads = options->threads,
        .distinct = options->distinct && !options->shard,
        .shard = options->shard,
    };
    snprintf(request.backend, sizeof request.backend, "%s", backend->name);
    snprintf(request.kernel, sizeof request.kernel, "%s", options->kernel ? options->kernel : "");
    const fb_status status =
        give(&shared->head, request, (fb_mpi_request_data){.values = rows.values}, trace, error);
    if (status != FB_OK) {
        free(shared);
        return status;
    }
    shared->head = *shared->part.index;
    shared->head.backend = options->shard ? &sharded : &copied;
    shared->head.rows = rows;
    *scan = &shared->head;
    return FB_OK;
}

fb_status fb_mpi_group_start(fb_mpi_group *group, bool gpu, fb_error *error)
{
    const fb_mpi_request request = {.kind = FB_MPI_START, .gpu = gpu};
    return group ? fb_mpi_request_send(group, &request, NULL, (fb_mpi_request_data){0}, NULL, error)
                 : FB_OK;
}

void fb_mpi_group_dismiss(fb_mpi_group *group)
{
    const fb_mpi_request request = {.kind = FB_MPI_DISMISS};
    fb_mpi_request_send(group, &request, NULL, (fb_mpi_request_data){0}, NULL, NULL);
}
