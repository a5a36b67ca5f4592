#include "learners/opf/predecessors.h"

#include "core/clock.h"
#include "core/memory.h"
#include "graph/minimax.h"
#include "metric/distance.h"

#include <stdlib.h>

fb_status fb_find_predecessors(fb_forest *forest, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    if (memchr(forest->prototypes, 1, forest->rows))
        FB_TRY(fb_minimax_paths(forest->edges, forest->rows, forest->prototypes, NULL,
                                forest->predecessors, fb_context_threads(context), error));
    else
        memset(forest->predecessors, 0xff, forest->rows * sizeof *forest->predecessors);
    fb_trace_phase(&context->trace, "predecessors", start);
    return FB_OK;
}

fb_status fb_costs_from_predecessors(fb_metric_id metric, fb_matrix rows,
                                     const uint32_t *predecessors, float *costs, fb_error *error)
{
    const float unknown = -1;
    uint32_t *path = fb_alloc(rows.rows, sizeof *path);
    if (!path)
        return FB_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < rows.rows; row++)
        costs[row] = predecessors[row] == FB_NO_ROW ? 0 : unknown;

    /* Climbs to a row whose cost is known, and hands costs back down. */
    for (uint32_t start = 0; start < rows.rows; start++) {
        size_t length = 0;
        for (uint32_t row = start; costs[row] == unknown; row = predecessors[row]) {
            if (length == rows.rows) {
                free(path);
                return FB_FAIL(error, FB_INVALID, "the path from row %zu reaches no prototype",
                               (size_t)start + 1);
            }
            path[length++] = row;
        }
        while (length > 0) {
            const uint32_t row = path[--length], before = predecessors[row];
            const float edge = fb_distance_between(metric, rows, row, before);
            costs[row] = edge > costs[before] ? edge : costs[before];
        }
    }
    free(path);
    return FB_OK;
}
