#include "learners/neighbors/loop.h"

#include "core/memory.h"
#include "index/heap.h"

#include <stdlib.h>

/* Queries that meet each base row while it is in the cache. One at a time, the ranks of a node
 * would compete for its memory bandwidth. */
enum { GROUP = 8 };

/* Searches for the group of queries that starts at `first`. In a graph they are the base's rows. */
static void search_group(fb_matrix base, fb_matrix queries, size_t first, bool graph, size_t k,
                         fb_neighbor *lists)
{
    const size_t end = fb_min_size(first + GROUP, queries.rows);
    fb_heap_clear(lists + first * k, (end - first) * k);
    for (uint32_t row = 0; row < base.rows; row++) {
        for (size_t q = first; q < end; q++) {
            const float distance =
                fb_distance(fb_row(queries, q), fb_row(base, row), base.features);
            if (!graph || row != q)
                fb_heap_offer(lists + q * k, k, (fb_neighbor){row, distance});
        }
    }
    for (size_t q = first; q < end; q++)
        fb_heap_sort(lists + q * k, k);
}

static fb_status loop_open(fb_matrix rows, const fb_scan_options *options, fb_scan **scan,
                           fb_trace *trace, fb_error *error)
{
    (void)options;
    *scan = malloc(sizeof **scan);
    if (!*scan)
        return FB_OUT_OF_MEMORY(error);
    **scan = (fb_scan){.backend = &fb_knn_loop, .rows = rows};
    fb_trace_path(trace, "plain");
    return FB_OK;
}

static void loop_close(fb_scan *scan)
{
    free(scan);
}

static fb_status loop_nearest(fb_scan *scan, fb_matrix queries, size_t k, fb_neighbor *lists,
                              fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    for (size_t first = 0; first < queries.rows; first += GROUP)
        search_group(scan->rows, queries, first, false, k, lists);
    return FB_OK;
}

static fb_status loop_graph(fb_scan *scan, size_t k, fb_share share, fb_neighbor *lists,
                            fb_trace *trace, fb_error *error)
{
    (void)trace, (void)error;
    fb_heap_clear(lists, scan->rows.rows * k);
    for (size_t first = share.index * GROUP; first < scan->rows.rows; first += share.count * GROUP)
        search_group(scan->rows, scan->rows, first, true, k, lists);
    return FB_OK;
}

const fb_scan_backend fb_knn_loop = {
    .name = "loop",
    .open = loop_open,
    .close = loop_close,
    .nearest = loop_nearest,
    .graph = loop_graph,
};
