/* Rank 0's side of a team: scan back ends that turn each call into an order. */
#include "backends/gpu/gpu.h"
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Every shard sees every query, so queries go out in batches of this size, with their lists. */
enum { SHARD_BATCH_BYTES = 16 << 20 };

typedef struct {
    fb_scan head;
    fb_team *team;
    uint64_t number;
    fb_scan_part part;
} team_scan;

static fb_status give(fb_scan *scan, fb_order order, fb_order_data data, fb_trace *trace,
                      fb_error *error)
{
    team_scan *shared = (team_scan *)scan;
    order.scan = shared->number;
    return fb_order_give(shared->team, &order, &shared->part, data, trace, error);
}

static void team_close(fb_scan *scan)
{
    give(scan, (fb_order){.kind = FB_ORDER_CLOSE}, (fb_order_data){0}, NULL, NULL);
    free(scan);
}

static fb_status team_nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                              fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_order){.kind = FB_ORDER_NEAREST, .count = queries.rows, .k = k},
                (fb_order_data){.values = queries.values, .answer = lists}, trace, error);
}

/* The whole graph is a valid answer for any share. */
static fb_status team_graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists,
                            fb_trace *trace, fb_error *error)
{
    (void)share;
    return give(scan, (fb_order){.kind = FB_ORDER_GRAPH, .k = k}, (fb_order_data){.answer = lists},
                trace, error);
}

static fb_status team_outside(fb_scan *scan, const fb_outside_query *query, fb_neighbor *found,
                              fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_order){.kind = FB_ORDER_OUTSIDE, .count = query->count},
                (fb_order_data){.outside = *query, .answer = found}, trace, error);
}

static fb_status team_set_costs(fb_scan *scan, const float *costs, fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_order){.kind = FB_ORDER_SET_COSTS}, (fb_order_data){.values = costs},
                trace, error);
}

static fb_status team_cheapest(fb_scan *scan, fb_matrix queries, fb_neighbor *winners,
                               fb_trace *trace, fb_error *error)
{
    return give(scan, (fb_order){.kind = FB_ORDER_CHEAPEST, .count = queries.rows, .k = 1},
                (fb_order_data){.values = queries.values, .answer = winners}, trace, error);
}

static const fb_scan_backend copied = {
    .name = "copied over ranks",
    .close = team_close,
    .nearest = team_nearest,
    .graph = team_graph,
    .outside = team_outside,
    .set_costs = team_set_costs,
    .cheapest = team_cheapest,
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
        FB_TRY(team_nearest(scan, batch_at(queries, first, batch), k, lists + first * k, trace,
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
        status = team_nearest(scan, queries, k + 1, longer, trace, error);
        for (size_t i = 0; status == FB_OK && i < queries.rows; i++)
            copy_without(first + i, longer + i * (k + 1), k, lists + (first + i) * k);
    }
    free(longer);
    return status;
}

static const fb_scan_backend sharded = {
    .name = "sharded over ranks",
    .close = team_close,
    .nearest = sharded_nearest,
    .graph = sharded_graph,
};

fb_status fb_team_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                            const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                            fb_error *error)
{
    team_scan *shared = calloc(1, sizeof *shared);
    if (!shared)
        return FB_OUT_OF_MEMORY(error);
    shared->team = options->team;
    shared->number = ++options->team->scans_opened;
    shared->part.backend = backend;
    fb_order order = {
        .kind = FB_ORDER_OPEN,
        .count = rows.rows,
        .gpu = fb_gpu() && backend == fb_gpu()->scan,
        .features = rows.features,
        .threads = options->threads,
        .distinct = options->distinct && !options->shard,
        .shard = options->shard,
    };
    snprintf(order.backend, sizeof order.backend, "%s", backend->name);
    snprintf(order.kernel, sizeof order.kernel, "%s", options->kernel ? options->kernel : "");
    const fb_status status =
        give(&shared->head, order, (fb_order_data){.values = rows.values}, trace, error);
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

fb_status fb_team_start(fb_team *team, bool gpu, fb_error *error)
{
    const fb_order order = {.kind = FB_ORDER_START, .gpu = gpu};
    return team ? fb_order_give(team, &order, NULL, (fb_order_data){0}, NULL, error) : FB_OK;
}

void fb_team_dismiss(fb_team *team)
{
    const fb_order order = {.kind = FB_ORDER_DISMISS};
    fb_order_give(team, &order, NULL, (fb_order_data){0}, NULL, NULL);
}
