/* Sends queries down the trees, and lines them up by leaf so that leaves compare as tiles. */
#include "cuda/rsfk/stages.cuh"

namespace fb::rsfk
{
namespace
{

constexpr unsigned WARP_TREES = LANES / 2;

/* A warp takes one query down 16 trees at once: each pair of lanes holds one node's pivots. */
template <typename Precision>
__global__ void find_leaves(Precision queries, size_t count, Precision base, const Node *nodes,
                            size_t trees, uint32_t *leaves)
{
    if (warp_id() >= count * divide_up(trees, WARP_TREES))
        return;
    const uint32_t query = warp_id() % count;
    const size_t tree = warp_id() / count * WARP_TREES + lane_id() / 2;
    const unsigned side = lane_id() % 2;
    uint32_t at = min(tree, trees - 1);
    for (uint32_t children = nodes[at].children; lanes_where(children != 0);) {
        const uint32_t pivot = children ? nodes[at].pivots[side] : 0;
        const float distance = line_distances(queries, query, base, pivot);
        const bool right =
            from_lane(distance, lane_id() | 1) < from_lane(distance, lane_id() & ~1u);
        if (children) {
            at = children + right;
            children = nodes[at].children;
        }
    }
    if (tree < trees && side == 0)
        leaves[tree * count + query] = at;
}

} // namespace

Lineup send_down(const Rows &queries, const Rows &base, const Forest &forest)
{
    phase("descend");
    Buffer<uint32_t> leaves(forest.trees * queries.count);
    in_shared_precision(queries, base, [&](auto owners, auto rows) {
        launch_warps(find_leaves<decltype(rows)>,
                     queries.count * divide_up(forest.trees, WARP_TREES), owners, queries.count,
                     rows, forest.nodes.data(), forest.trees, leaves.data());
    });
    return line_up(nullptr, leaves.data(), queries.count, forest.trees, forest.node_count);
}

} // namespace fb::rsfk
