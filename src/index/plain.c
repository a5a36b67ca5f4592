/* The reference back end: every pair, one at a time, with no filter. */
#include "index/heap.h"
#include "index/index.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    fb_scan head;
    const float *costs;
} plain_index;

void fb_plain_nearest(fb_matrix rows, const float *query, uint32_t self, size_t k,
                      fb_neighbor *list)
{
    fb_heap_clear(list, k);
    for (uint32_t row = 0; row < rows.rows; row++) {
        const float distance = fb_distance(query, fb_row(rows, row), rows.features);
        if (row != self)
            fb_heap_offer(list, k, (fb_neighbor){row, distance});
    }
    fb_heap_sort(list, k);
}

fb_neighbor fb_plain_cheapest(fb_matrix rows, const float *costs, const float *query)
{
    fb_neighbor best = fb_no_neighbor();
    for (uint32_t row = 0; row < rows.rows; row++) {
        const float offer = fmaxf(costs[row], fb_distance(query, fb_row(rows, row), rows.features));
        if (best.row == FB_NO_ROW || offer < best.distance ||
            (offer == best.distance && costs[row] < costs[best.row]))
            best = (fb_neighbor){row, offer};
    }
    return best;
}

static fb_status plain_open(fb_matrix rows, const fb_scan_options *options, fb_scan **scan,
                            fb_trace *trace, fb_error *error)
{
    (void)options;
    plain_index *index = calloc(1, sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    index->head = (fb_scan){.backend = &fb_scan_plain, .rows = rows, .list_length = 8};
    fb_trace_path(trace, "plain");
    *scan = &index->head;
    return FB_OK;
}

static void plain_close(fb_scan *scan)
{
    free(scan);
}

static fb_status plain_nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                               fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    for (size_t q = 0; q < queries.rows; q++)
        fb_plain_nearest(scan->rows, fb_row(queries, q), FB_NO_ROW, k, lists + q * k);
    return FB_OK;
}

static fb_status plain_graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists,
                             fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    for (uint32_t row = 0; row < scan->rows.rows; row++) {
        if (row % share.count == share.index)
            fb_plain_nearest(scan->rows, fb_row(scan->rows, row), row, k, lists + row * k);
        else
            fb_heap_clear(lists + row * k, k);
    }
    return FB_OK;
}

static fb_status plain_outside(fb_scan *scan, const fb_outside_query *query, fb_neighbor *found,
                               fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    const fb_matrix rows = scan->rows;
    for (size_t i = 0; i < query->count; i++) {
        const uint32_t from = query->rows[i];
        found[i] = fb_no_neighbor();
        for (uint32_t row = 0; row < rows.rows; row++) {
            if (query->components[row] == query->components[from])
                continue;
            const float distance =
                fb_distance(fb_row(rows, from), fb_row(rows, row), rows.features);
            fb_heap_offer(&found[i], 1, (fb_neighbor){row, distance});
        }
    }
    return FB_OK;
}

static fb_status plain_set_costs(fb_scan *scan, const float *costs, fb_trace *trace,
                                 fb_error *error)
{
    (void)trace, (void)error;
    ((plain_index *)scan)->costs = costs;
    return FB_OK;
}

static fb_status plain_cheapest(fb_scan *scan, fb_matrix queries, fb_neighbor *winners,
                                fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    const float *costs = ((plain_index *)scan)->costs;
    for (size_t q = 0; q < queries.rows; q++)
        winners[q] = fb_plain_cheapest(scan->rows, costs, fb_row(queries, q));
    return FB_OK;
}

const fb_scan_backend fb_scan_plain = {
    .name = "plain",
    .open = plain_open,
    .close = plain_close,
    .nearest = plain_nearest,
    .graph = plain_graph,
    .outside = plain_outside,
    .set_costs = plain_set_costs,
    .cheapest = plain_cheapest,
};
