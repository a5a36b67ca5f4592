#include "learners/opf/published.h"

#include "backends/gpu/gpu.h"
#include "core/clock.h"
#include "core/memory.h"
#include "graph/spanning_tree.h"
#include "index/prepared.h"
#include "learners/opf/supervised.h"
#include "metric/distance.h"

#include <math.h>
#include <stdlib.h>

/* The cheapest waiting row leaves the queue and offers max(its cost, distance) to each dearer
 * one; a row that takes the offer takes its label too. */
static fb_status compete(const fb_index *index, fb_forest *forest, fb_context *context,
                         fb_error *error)
{
    const fb_metric_id metric = index->metric->id;
    const fb_matrix rows = index->rows;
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
    fb_status status = FB_OK;
    for (size_t count = rows.rows - 1; status == FB_OK && count > 0; count--) {
        status = fb_context_poll(context, "costs", 1 - (double)count / (double)rows.rows, error);
        const uint32_t from = waiting[next];
        const float cost = costs[from];
        memmove(&waiting[next], &waiting[next + 1], (count - next) * sizeof *waiting);
        float least = INFINITY;
        next = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t to = waiting[i];
            if (costs[to] > cost) {
                const float distance = fb_measure_between(metric, rows, from, to);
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
    return status;
}

fb_status fb_opf_fit_traditionally(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_opf_begin(trained, false, context, error));
    fb_forest *forest = trained->state;
    FB_TRY(fb_spanning_tree(trained->index, NULL, forest->edges, context, error));
    const double start = fb_now();
    if (fb_forest_mark(forest, trained->labels, fb_context_threads(context)) > 0)
        FB_TRY(compete(fb_inner_index(trained->index), forest, context, error));
    else
        memset(forest->costs, 0, forest->rows * sizeof *forest->costs);
    fb_trace_phase(&context->trace, "costs", start);
    return fb_opf_finish(trained, context, error);
}

fb_status fb_opf_fit_as_published_on_gpu(fb_trained *trained, fb_context *context, fb_error *error)
{
    if (trained->params.metric == FB_METRIC_precomputed)
        return fb_opf_fit_traditionally(trained, context, error);
    FB_TRY(fb_opf_begin(trained, false, context, error));
    const fb_forest *forest = trained->state;
    const fb_forest_arrays arrays = {forest->edges, forest->prototypes, forest->costs,
                                     forest->labels};
    FB_TRY(fb_gpu()->train_published(fb_inner_index(trained->index), trained->labels, arrays,
                                     context, error));
    FB_TRY(fb_opf_finish(trained, context, error));
    fb_trace_path(&context->trace, "cuda thrust");
    return FB_OK;
}
