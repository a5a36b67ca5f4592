#include "learners/neighbors/truth.h"

#include "backends/backends.h"
#include "backends/gpu/gpu.h"
#include "core/clock.h"
#include "core/memory.h"
#include "core/random.h"
#include "interface/cpu.h"
#include "metric/distance.h"

#include <stdlib.h>

/* Knuth's selection sampling: each query is taken with the chance that is still needed. */
static void draw_sample(fb_truth *truth, uint64_t seed)
{
    float *copies = truth->sampled;
    const fb_matrix queries = truth->queries;
    fb_random random = {seed};
    for (size_t q = 0, taken = 0; taken < truth->count; q++) {
        if (fb_random_below(&random, queries.rows - q) >= truth->count - taken)
            continue;
        memcpy(copies + taken * queries.features, fb_row(queries, q),
               queries.features * sizeof *copies);
        /* In a matrix of distances, only the entries above the diagonal count. */
        for (size_t row = 0; truth->graph && truth->metric == FB_METRIC_precomputed && row <= q;
             row++)
            copies[taken * queries.features + row] =
                fb_distance_between(truth->metric, queries, q, row);
        truth->sample[taken++] = (uint32_t)q;
    }
}

static fb_status find_limits(fb_truth *truth, const fb_backend *backend, size_t length,
                             fb_neighbor *lists, fb_context *context, fb_error *error)
{
    fb_index *index;
    const double began = fb_now();
    FB_TRY(fb_index_build(backend, truth->rows, &(fb_index_options){.metric = truth->metric},
                          &index, context, error));
    truth->build_s = fb_now() - began;
    const fb_status status =
        index->ops->nearest(index, fb_truth_sampled(truth), length, lists, context, error);
    truth->search_s = fb_now() - began - truth->build_s;
    fb_index_free(index);
    for (size_t i = 0; status == FB_OK && i < truth->count; i++)
        truth->limits[i] = lists[(i + 1) * length - 1].distance;
    return status;
}

fb_status fb_truth_find(fb_truth *truth, fb_metric_id metric, fb_matrix rows,
                        const fb_matrix *queries, size_t k, size_t wanted, uint64_t seed,
                        bool on_gpu, fb_context *context, fb_error *error)
{
    *truth = (fb_truth){metric, rows, queries ? *queries : rows, !queries, .k = k};
    truth->count = wanted ? fb_min_size(wanted, truth->queries.rows) : truth->queries.rows;
    truth->sample = fb_alloc(truth->count, sizeof *truth->sample);
    truth->sampled = fb_alloc(truth->count, rows.features * sizeof *truth->sampled);
    truth->limits = fb_alloc(truth->count, sizeof *truth->limits);
    /* Asked as a query, a row of the graph finds itself as well. */
    const size_t length = queries ? k : k + 1;
    fb_neighbor *lists = fb_alloc(truth->count, length * sizeof *lists);
    fb_status status;
    if (truth->sample && truth->sampled && truth->limits && lists) {
        draw_sample(truth, seed);
        status = on_gpu ? find_limits(truth, &fb_backend_cuda, length, lists, context, error)
                        : FB_NO_MEMORY;
        if (status == FB_NO_MEMORY)
            status = find_limits(truth, &fb_backend_cpu, length, lists, context, error);
    } else {
        status = FB_OUT_OF_MEMORY(error);
    }
    free(lists);
    return status;
}

size_t fb_truth_count_right(const fb_truth *truth, size_t i, const fb_neighbor *list)
{
    const fb_query query = fb_query_at(truth->queries, truth->sample[i], truth->graph);
    size_t right = 0;
    for (size_t j = 0; j < truth->k && list[j].row != FB_NO_ROW; j++)
        right +=
            fb_query_distance(truth->metric, truth->rows, query, list[j].row) <= truth->limits[i];
    return right;
}

double fb_truth_recall(const fb_truth *truth, const fb_neighbor *lists)
{
    size_t right = 0;
    for (size_t i = 0; i < truth->count; i++)
        right += fb_truth_count_right(truth, i, lists + truth->sample[i] * truth->k);
    return (double)right / (double)(truth->count * truth->k);
}

void fb_truth_free(fb_truth *truth)
{
    free(truth->sample);
    free(truth->sampled);
    free(truth->limits);
    *truth = (fb_truth){0};
}
