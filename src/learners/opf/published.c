#include "learners/opf/published.h"

#include "core/memory.h"
#include "index/index.h"

#include <math.h>
#include <stdlib.h>

/* A row outside the tree, and its lightest edge into it. */
typedef struct {
    uint32_t row;
    fb_edge edge;
} waiting_row;

fb_status fb_opf_prim(fb_matrix rows, fb_edge *edges, fb_error *error)
{
    size_t count = rows.rows - 1;
    waiting_row *waiting = fb_alloc(count, sizeof *waiting);
    if (!waiting)
        return FB_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < count; i++)
        waiting[i] = (waiting_row){i + 1, {INFINITY, FB_NO_ROW, FB_NO_ROW}};

    for (uint32_t joined = 0; count > 0; count--) {
        const float *from = fb_row(rows, joined);
        size_t next = 0;
        fb_edge lightest = {INFINITY, FB_NO_ROW, FB_NO_ROW};
        for (size_t i = 0; i < count; i++) {
            waiting_row *to = &waiting[i];
            const float distance = fb_distance(from, fb_row(rows, to->row), rows.features);
            if (distance <= to->edge.distance) {
                const fb_edge edge = fb_edge_between(joined, to->row, distance);
                if (fb_edge_before(edge, to->edge))
                    to->edge = edge;
            }
            if (to->edge.distance <= lightest.distance && fb_edge_before(to->edge, lightest)) {
                lightest = to->edge;
                next = i;
            }
        }
        *edges++ = lightest;
        joined = waiting[next].row;
        /* Keeping the rows in order keeps the next pass sequential in memory. */
        memmove(&waiting[next], &waiting[next + 1], (count - next - 1) * sizeof *waiting);
    }
    free(waiting);
    return FB_OK;
}

fb_status fb_opf_search_in_order(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                                 fb_context *context, fb_error *error)
{
    const fb_matrix rows = trained->rows;
    fb_neighbor *by_cost = fb_alloc(rows.rows, sizeof *by_cost);
    if (!by_cost)
        return FB_OUT_OF_MEMORY(error);
    for (uint32_t row = 0; row < rows.rows; row++)
        by_cost[row] = (fb_neighbor){row, trained->forest.costs[row]};
    fb_sort_neighbors(by_cost, rows.rows);

    for (size_t q = 0; q < queries->rows; q++) {
        fb_neighbor best = {by_cost[0].row, INFINITY};
        for (size_t i = 0; i < rows.rows && by_cost[i].distance < best.distance; i++) {
            const float cost = by_cost[i].distance;
            const float distance =
                fb_distance(fb_row(*queries, q), fb_row(rows, by_cost[i].row), rows.features);
            if (distance < best.distance)
                best = (fb_neighbor){by_cost[i].row, distance > cost ? distance : cost};
        }
        found[q] = best;
    }
    free(by_cost);
    fb_trace_path(&context->trace, "plain");
    return FB_OK;
}
