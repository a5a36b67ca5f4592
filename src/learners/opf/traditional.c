/* opf-traditional: Prim's tree for the prototypes, then their competition over the complete graph
 * (Papa, Falcao and Suzuki, 2009). One thread and one pair at a time, as LibOPF. */
#include "learners/opf/published.h"

#include "core/clock.h"
#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* The cheapest waiting row leaves the queue and offers max(its cost, distance) to each dearer
 * one; a row that takes the offer takes its label too. */
static fb_status compete(fb_matrix rows, fb_forest *forest, fb_error *error)
{
    uint32_t *waiting = fb_alloc(rows.rows, sizeof *waiting);
    if (!waiting)
        return FB_OUT_OF_MEMORY(error);
    float *costs = forest->costs;
    size_t next = 0;
    for (uint32_t row = 0; row < rows.rows; row++) {
        waiting[row] = row;
        costs[row] = forest->prototypes[row] ? 0 : INFINITY;
        if (costs[row] < costs[next])
            next = row;
    }
    for (size_t count = rows.rows - 1; count > 0; count--) {
        const uint32_t from = waiting[next];
        const float cost = costs[from];
        memmove(&waiting[next], &waiting[next + 1], (count - next) * sizeof *waiting);
        float least = INFINITY;
        next = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t to = waiting[i];
            if (costs[to] > cost) {
                const float distance =
                    fb_distance(fb_row(rows, from), fb_row(rows, to), rows.features);
                if (distance < costs[to]) {
                    costs[to] = distance > cost ? distance : cost;
                    forest->labels[to] = forest->labels[from];
                }
            }
            if (costs[to] < least) {
                least = costs[to];
                next = i;
            }
        }
    }
    free(waiting);
    return FB_OK;
}

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    fb_forest *forest = &trained->forest;
    double time = fb_now();
    FB_TRY(fb_forest_init(forest, trained->rows.rows, error));
    FB_TRY(fb_opf_prim(trained->rows, forest->edges, error));
    time = fb_trace_phase(&context->trace, "tree", time);
    if (fb_forest_mark(forest, trained->labels) > 0)
        FB_TRY(compete(trained->rows, forest, error));
    else
        memset(forest->costs, 0, forest->rows * sizeof *forest->costs);
    fb_trace_phase(&context->trace, "costs", time);
    fb_trace_path(&context->trace, "plain");
    return FB_OK;
}

const fb_method fb_opf_traditional = {
    .name = "opf-traditional",
    .summary = "OPF as published: Prim's tree, then the competition over the complete graph",
    .family = FB_FAMILY_OPF,
    .agreement = FB_AGREES_IN_FOREST,
    .train = train,
    .search = fb_opf_search_in_order,
};
