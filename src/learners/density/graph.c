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
    double *heaviest; /* a list for each thread */
    size_t stride;
} arc_weighing;

static void weigh_arcs(void *state, size_t first, size_t end, int thread)
{
    const arc_weighing *job = state;
    const size_t k_max = job->lists->k_max;
    double *heaviest = job->heaviest + (size_t)thread * job->stride;
    for (size_t row = first; row < end; row++) {
        for (size_t place = 0, i = row * k_max; place < k_max; place++, i++) {
            const double weight = fb_arc_weight(job->metric, job->found[i].distance);
            job->lists->rows[i] = job->found[i].row;
            job->lists->weights[i] = weight;
            heaviest[place] = weight > heaviest[place] ? weight : heaviest[place];
        }
    }
}

static void weigh_lists(arc_weighing job, fb_context *context)
{
    const double start = fb_now();
    const fb_threads threads = fb_context_threads(context);
    const size_t count = job.lists->count, k_max = job.lists->k_max;
    fb_parallel_for(threads, count, fb_grain(16 * k_max), weigh_arcs, &job);
    memset(job.lists->rows + count * k_max, 0, FB_LANES * sizeof(uint32_t));
    memset(job.lists->weights + count * k_max, 0, FB_LANES * sizeof(double));
    for (size_t i = job.stride; i < (size_t)threads.count * job.stride; i++)
        job.heaviest[i % job.stride] = fmax(job.heaviest[i % job.stride], job.heaviest[i]);
    fb_trace_phase(&context->trace, "weights", start);
}

fb_status fb_weighted_search(const fb_trained *trained, const fb_matrix *queries, size_t k_max,
                             fb_weighted_lists *lists, fb_context *context, fb_error *error)
{
    const size_t count = queries ? queries->rows : trained->rows.rows;
    const size_t stride = k_max + FB_LANES; /* threads share no cache line */
    *lists = (fb_weighted_lists){
        count, k_max, fb_alloc(count * k_max + FB_LANES, sizeof *lists->rows),
        fb_alloc(count * k_max + FB_LANES, sizeof *lists->weights),
        fb_alloc_zero((size_t)fb_context_threads(context).count, stride * sizeof(double))};
    fb_neighbor *found = fb_alloc(count, k_max * sizeof *found);
    fb_status status =
        found && lists->rows && lists->weights && lists->heaviest ? FB_OK : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK)
        status = fb_trained_lists(trained, queries, k_max, found, context, error);
    if (status == FB_OK)
        weigh_lists((arc_weighing){trained->index->metric, found, lists, lists->heaviest, stride},
                    context);
    free(found);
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
    free(lists->heaviest);
    *lists = (fb_weighted_lists){0};
}
