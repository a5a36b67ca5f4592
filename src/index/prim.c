#include "index/prim.h"

#include "core/clock.h"
#include "core/memory.h"
#include "metric/distance.h"

#include <math.h>
#include <stdlib.h>

/* A row outside the tree, and its lightest edge into it. */
typedef struct {
    uint32_t row;
    fb_edge edge;
} waiting_row;

fb_status fb_prim(const fb_index *index, const fb_tree_query *query, fb_edge *edges,
                  size_t *written, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_metric_id metric = index->metric->id;
    const fb_matrix rows = index->rows;
    const fb_row_costs *costs = query->costs;
    *written = rows.rows - 1;
    size_t count = rows.rows - 1;
    waiting_row *waiting = fb_alloc(count, sizeof *waiting);
    if (!waiting)
        return FB_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < count; i++)
        waiting[i] = (waiting_row){i + 1, {INFINITY, FB_NO_ROW, FB_NO_ROW}};

    fb_status status = FB_OK;
    for (uint32_t joined = 0; status == FB_OK && count > 0; count--) {
        status = fb_context_poll(context, "tree", 1 - (double)count / (double)rows.rows, error);
        size_t next = 0;
        fb_edge lightest = {INFINITY, FB_NO_ROW, FB_NO_ROW};
        for (size_t i = 0; i < count; i++) {
            waiting_row *to = &waiting[i];
            float distance = fb_measure_between(metric, rows, joined, to->row);
            if (costs)
                distance = fb_reachability(distance, costs->costs[joined], costs->costs[to->row]);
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
    fb_trace_phase(&context->trace, "tree", start);
    return status;
}
