/* The thesis's CUDA training (Iwashita, 2013, algorithms 3 to 6). Both passes take one step per
 * row: Thrust's min_element picks the next row, and one kernel measures its distance to all the
 * others and relaxes them.
 *
 * Against the printed text: the minimum is over rows not yet removed, the root has no predecessor,
 * and read-only loads stand in for texture references. Features are stored by column, one thread
 * a row, so the loads coalesce and each distance is summed in feature order. */
#include "cuda/graph/graph.cuh"

#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/system/cuda/execution_policy.h>

namespace fb
{
namespace
{

/* A row's place in the queue. In the first pass it is the row's lightest edge into the tree; in
 * the second, its cost and its own number. */
using Entry = fb_edge;
constexpr uint32_t REMOVED = FB_NO_ROW, UNREACHED = FB_NO_ROW - 1;

struct Before {
    __device__ bool operator()(const Entry &a, const Entry &b) const
    {
        if (a.distance != b.distance)
            return a.distance < b.distance;
        return a.low != b.low ? a.low < b.low : a.high < b.high;
    }
};

/* Spares Thrust a cudaMalloc in every step. */
struct PoolAllocator {
    using value_type = char;
    char *allocate(std::ptrdiff_t bytes)
    {
        return static_cast<char *>(fb::allocate(size_t(bytes), 1));
    }
    void deallocate(char *memory, size_t)
    {
        release(memory);
    }
};

struct Graph {
    const float *columns;
    size_t rows, features;
    Entry *queue;
    fb_metric_id metric;

    template <fb_metric_id METRIC>
    __device__ float distance_under(size_t a, size_t b) const
    {
        constexpr fb_form FORM = form_of(METRIC);
        constexpr int UNROLLED = has_traits(METRIC, FB_DIVIDES) ? 4 : 16;
        const size_t terms = fb_term_count(FORM, features);
        const auto at = [&](size_t f, size_t row, bool exists) {
            return exists ? __ldg(&columns[f * rows + row]) : 0;
        };
        const auto term = [&](size_t f, size_t row) {
            return fb_term{at(f, row, true), at(terms + f, row, FORM == FB_WITH_SHARES)};
        };
        float sum = 0;
#pragma unroll UNROLLED
        for (size_t f = 0; f < terms; f++)
            sum = fb_add(METRIC, sum, term(f, a), term(f, b));
        return fb_finish(METRIC, sum, at(terms, a, fb_has_tail(FORM)),
                         at(terms, b, fb_has_tail(FORM)));
    }

    __device__ float distance(size_t a, size_t b) const
    {
#define FB_DISTANCE_CASE(id, ...) metric == FB_METRIC_##id ? distance_under<FB_METRIC_##id>(a, b):
        return FB_FORMULAS(FB_DISTANCE_CASE) 0;
    }

    uint32_t pick() const
    {
        PoolAllocator pool;
        count_kernel_time();
        return uint32_t(thrust::min_element(thrust::cuda::par(pool).on(stream()), queue,
                                            queue + rows, Before()) -
                        queue);
    }
};

Buffer<float> store_by_column(const Index &index)
{
    const size_t rows = index.rows.rows, features = index.features;
    Buffer<float> by_column(rows * features);
    const float *from = index.values;
    float *to = by_column.data();
    for_each(rows * features,
             [=] __device__(size_t i) { to[i] = from[i % rows * features + i / rows]; });
    return by_column;
}

/* edges[row - 1] is the edge by which `row` joined the tree. */
void grow_tree(Graph graph, fb_edge *edges)
{
    for_each(graph.rows, [=] __device__(size_t row) {
        graph.queue[row] = {row == 0 ? 0 : INFINITY, UNREACHED, UNREACHED};
    });
    for (size_t step = 0; step < graph.rows; step++) {
        poll("tree", double(step) / double(graph.rows));
        const uint32_t from = graph.pick();
        for_each(graph.rows, [=] __device__(size_t row) {
            Entry &entry = graph.queue[row];
            if (row == from) {
                if (row != 0)
                    edges[row - 1] = entry;
                entry = {INFINITY, REMOVED, REMOVED};
            } else if (entry.low != REMOVED) {
                const Entry edge = {graph.distance(from, row), min(from, uint32_t(row)),
                                    max(from, uint32_t(row))};
                if (Before()(edge, entry))
                    entry = edge;
            }
        });
    }
}

void compete(Graph graph, const uint8_t *prototypes, float *costs, int32_t *labels)
{
    for_each(graph.rows, [=] __device__(size_t row) {
        costs[row] = prototypes[row] ? 0 : INFINITY;
        graph.queue[row] = {costs[row], uint32_t(row), 0};
    });
    for (size_t step = 0; step < graph.rows; step++) {
        poll("tree", double(step) / double(graph.rows));
        const uint32_t from = graph.pick();
        for_each(graph.rows, [=] __device__(size_t row) {
            if (row == from) {
                graph.queue[row] = {INFINITY, REMOVED, REMOVED};
            } else if (costs[row] > costs[from]) {
                const float offer = fmaxf(graph.distance(from, row), costs[from]);
                if (offer < costs[row]) {
                    costs[row] = graph.queue[row].distance = offer;
                    labels[row] = labels[from];
                }
            }
        });
    }
}

} // namespace

fb_status train_published(const fb_index *head, const int32_t *labels, fb_forest_arrays forest,
                          fb_context *context, fb_error *error)
{
    const Index &index = *static_cast<const Index *>(head);
    return guard(context, error, [&] {
        const size_t rows = index.rows.rows;
        require_memory(rows * (index.features * sizeof(float) + 64));
        phase("tree");
        const Buffer<float> columns = store_by_column(index);
        const Buffer<Entry> queue(rows), edges(rows);
        const Graph graph = {columns.data(), rows, index.features, queue.data(), index.metric->id};
        grow_tree(graph, edges.data());
        edges.copy_to(forest.edges, rows - 1);
        phase("costs");
        const Buffer<int32_t> given(labels, rows);
        Buffer<uint8_t> prototypes(rows + 1);
        Buffer<float> costs(rows);
        costs.fill_bytes(0);
        if (mark_boundary(edges.data(), given.data(), prototypes))
            compete(graph, prototypes.data(), costs.data(), given.data());
        prototypes.copy_to(forest.prototypes, rows);
        costs.copy_to(forest.costs, rows);
        given.copy_to(forest.labels, rows);
    });
}

} // namespace fb
