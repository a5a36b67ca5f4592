/* Builds the tree, and what its nodes know of their rows. */
#include "cuda/tree/tree.cuh"

namespace fb
{
namespace
{

/* Calls join(node) for each node above the leaves, children first. */
template <typename Join>
__global__ void join_level(size_t first, Join join)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < first)
        join(first + i);
    /* The top levels fit in one block. */
    for (first = gridDim.x == 1 ? first / 2 : 0; first > 0; first /= 2) {
        __syncthreads();
        if (i < first)
            join(first + i);
    }
}

template <typename Join>
void join_upwards(size_t leaves, Join join)
{
    for (size_t first = leaves / 2; first > 0; first = first > 256 ? first / 2 : 0)
        launch(join_level<Join>, divide_up(first, 256), 256, 0, first, join);
}

void enclose(Tree &tree, size_t count)
{
    const size_t width = 4 * tree.units, leaves = tree.leaves;
    tree.corners = Buffer<float4>(2 * leaves * 2 * tree.units);
    const float *points = reinterpret_cast<const float *>(tree.points.data());
    float *corners = reinterpret_cast<float *>(tree.corners.data());
    for_each(leaves * width, [=] __device__(size_t i) {
        const size_t leaf = i / width, f = i % width;
        float low = INFINITY, high = -INFINITY;
        for (size_t c = leaf * LEAF_ROWS; c < min((leaf + 1) * LEAF_ROWS, count); c++) {
            low = fminf(low, points[c * width + f]);
            high = fmaxf(high, points[c * width + f]);
        }
        corners[(leaves + leaf) * 2 * width + f] = low;
        corners[(leaves + leaf) * 2 * width + width + f] = high;
    });
    join_upwards(leaves, [=] __device__(size_t node) {
        const float *left = corners + 4 * node * width, *right = left + 2 * width;
        for (size_t f = 0; f < width; f++) {
            corners[2 * node * width + f] = fminf(left[f], right[f]);
            corners[2 * node * width + width + f] = fmaxf(left[width + f], right[width + f]);
        }
    });
}

} // namespace

/* With NULL, the least row. */
Buffer<uint32_t> least_by_node(const Index &index, const uint32_t *by_row)
{
    const RowSet columns = index.columns();
    const size_t leaves = index.tree.leaves;
    Buffer<uint32_t> by_node(2 * leaves);
    uint32_t *least = by_node.data();
    for_each(leaves, [=] __device__(size_t leaf) {
        uint32_t own = FB_NO_ROW;
        for (size_t c = leaf * LEAF_ROWS; c < min((leaf + 1) * LEAF_ROWS, columns.count); c++)
            own = min(own, by_row ? by_row[columns.rows[c]] : columns.rows[c]);
        least[leaves + leaf] = own;
    });
    join_upwards(leaves, [=] __device__(size_t node) {
        least[node] = min(least[2 * node], least[2 * node + 1]);
    });
    return by_node;
}

Buffer<uint32_t> groups_by_node(const Index &index, const uint32_t *groups)
{
    const RowSet columns = index.columns();
    const size_t leaves = index.tree.leaves;
    Buffer<uint32_t> both(2 * leaves + columns.count);
    uint32_t *by_node = both.data(), *by_column = by_node + 2 * leaves;
    for_each(columns.count, [=] __device__(size_t c) { by_column[c] = groups[columns.rows[c]]; });
    /* An empty leaf takes the last column's group, so that it mixes no node. */
    for_each(leaves, [=] __device__(size_t leaf) {
        const uint32_t first = by_column[min(leaf * LEAF_ROWS, columns.count - 1)];
        bool shared = true;
        for (size_t c = leaf * LEAF_ROWS; c < min((leaf + 1) * LEAF_ROWS, columns.count); c++)
            shared &= by_column[c] == first;
        by_node[leaves + leaf] = shared ? first : FB_NO_ROW;
    });
    join_upwards(leaves, [=] __device__(size_t node) {
        by_node[node] = by_node[2 * node] == by_node[2 * node + 1] ? by_node[2 * node] : FB_NO_ROW;
    });
    return both;
}

void build_tree(Index &index)
{
    const size_t features = index.features;
    index.kept = kd_order(index.columns(), features, features, LEAF_ROWS);
    Tree &tree = index.tree;
    tree.leaves = size_t(1) << bits_for(divide_up(index.count, LEAF_ROWS));
    tree.units = divide_up(features, 4);
    tree.points = Buffer<float4>(index.count * tree.units);
    const RowSet columns = index.columns();
    const size_t width = 4 * tree.units;
    float *points = reinterpret_cast<float *>(tree.points.data());
    for_each(index.count * width, [=] __device__(size_t i) {
        const size_t f = i % width;
        points[i] = f < features ? columns.values[columns.rows[i / width] * features + f] : 0;
    });
    enclose(tree, index.count);
    tree.least_rows = least_by_node(index, nullptr);
}

} // namespace fb
