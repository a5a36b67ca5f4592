#include "learners/density/graph.h"

#include "core/clock.h"
#include "core/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { USUAL_K_MAX = 20 };

double fb_arc_weight(const fb_metric *metric, float distance)
{
    return metric == FB_EUCLIDEAN ? log1p((double)distance) : distance;
}

typedef struct {
    const fb_metric *metric;
    const fb_neighbor *found;
    fb_weighted_lists *lists;
} arc_weighing;

static void weigh_arcs(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const arc_weighing *job = state;
    for (size_t i = first; i < end; i++) {
        job->lists->rows[i] = job->found[i].row;
        job->lists->weights[i] = fb_arc_weight(job->metric, job->found[i].distance);
    }
}

fb_status fb_weighted_search(const fb_trained *trained, const fb_matrix *queries, size_t k_max,
                             fb_weighted_lists *lists, fb_context *context, fb_error *error)
{
    const size_t count = queries ? queries->rows : trained->rows.rows;
    *lists = (fb_weighted_lists){count, k_max, fb_alloc(count, k_max * sizeof *lists->rows),
                                 fb_alloc(count, k_max * sizeof *lists->weights)};
    fb_neighbor *found = fb_alloc(count, k_max * sizeof *found);
    fb_status status = found && lists->rows && lists->weights ? FB_OK : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK)
        status = fb_trained_lists(trained, queries, k_max, found, context, error);
    const double start = fb_now();
    if (status == FB_OK)
        fb_parallel_for(fb_context_threads(context), count * k_max, fb_grain(16), weigh_arcs,
                        &(arc_weighing){trained->index->metric, found, lists});
    free(found);
    fb_trace_phase(&context->trace, "weights", start);
    return status;
}

fb_status fb_density_graph(fb_trained *trained, fb_weighted_lists *graph, fb_context *context,
                           fb_error *error)
{
    const size_t others = trained->rows.rows - 1;
    const uint64_t k_max =
        trained->params.k_max ? trained->params.k_max : fb_min_size(USUAL_K_MAX, others);
    *graph = (fb_weighted_lists){0};
    if (others == 0)
        return FB_FAIL(error, FB_INVALID, "one row has no neighbour, and so no density");
    if (k_max > others)
        return FB_FAIL(error, FB_INVALID,
                       "k_max = %" PRIu64 " must be below the number of rows, which is %zu", k_max,
                       trained->rows.rows);
    FB_TRY(fb_trained_index_lists(trained, context, error));
    return fb_weighted_search(trained, NULL, k_max, graph, context, error);
}

void fb_weighted_lists_free(fb_weighted_lists *lists)
{
    free(lists->rows);
    free(lists->weights);
    *lists = (fb_weighted_lists){0};
}
