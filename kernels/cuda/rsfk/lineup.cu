/* Orders of visit. They decide what the caches hold, and never a result, so atomics may pick them.
 */
#include "cuda/rsfk/list.cuh"

namespace fb::rsfk
{
namespace
{

/* One warp per row: of it and its nearest neighbours, the one with the tightest list. */
__global__ void step_uphill(ListWork work, const uint32_t *radius_bits, uint32_t *uphill)
{
    if (warp_id() >= work.count)
        return;
    const uint32_t owner = work.owners[warp_id()];
    const uint64_t key = work.list(owner)[lane_id()];
    const uint32_t row = key == NO_KEY || lane_id() == LANES - 1 ? owner : row_of(key);
    uint64_t best = make_key(radius_bits[row], row);
    for (unsigned step = LANES / 2; step > 0; step /= 2)
        best = min(best, __shfl_xor_sync(ALL_LANES, best, step));
    if (lane_id() == 0)
        uphill[owner] = row_of(best);
}

} // namespace

/* A counting sort, which keeps roughly the order that it was given. */
Lineup line_up(const uint32_t *owners, const uint32_t *groups, size_t count, size_t trees,
               size_t group_count)
{
    const size_t visits = trees * count;
    Lineup lineup{count, Buffer<uint32_t>(visits), Buffer<uint32_t>(visits)};
    Buffer<uint32_t> rank_buffer(visits), group_buffer(group_count), tree_buffer(trees);
    group_buffer.fill_bytes(0);
    tree_buffer.fill_bytes(0);
    uint32_t *ranks = rank_buffer.data(), *per_group = group_buffer.data();
    uint32_t *taken = tree_buffer.data();
    uint32_t *lined_owners = lineup.owners.data(), *lined_groups = lineup.leaves.data();

    for_each(visits, [=] __device__(size_t i) { ranks[i] = atomicAdd(&per_group[groups[i]], 1); });
    /* Each group's first member turns the group's size into its place. */
    for_each(visits, [=] __device__(size_t i) {
        if (ranks[i] == 0)
            per_group[groups[i]] = atomicAdd(&taken[i / count], per_group[groups[i]]);
    });
    for_each(visits, [=] __device__(size_t i) {
        const size_t slot = i / count * count + per_group[groups[i]] + ranks[i];
        lined_owners[slot] = owners ? owners[i] : i % count;
        lined_groups[slot] = groups[i];
    });
    return lineup;
}

/* A random tree scatters a cluster over many leaves. Climbing the graph towards denser rows brings
 * the cluster to a few peaks, and the rows under one peak (a basin) share most of their
 * neighbours. */
void order_by_basin(const Search &search, Lists &lists)
{
    constexpr unsigned MOST_STEPS = 16;
    phase("order");
    const ListWork work(search, lists);
    Buffer<uint32_t> radius_buffer(work.count), uphill_buffer(work.count), peak_buffer(work.count);
    uint32_t *radius_bits = radius_buffer.data(), *uphill = uphill_buffer.data();
    uint32_t *peaks = peak_buffer.data();
    for_each(work.count, [=] __device__(size_t row) {
        radius_bits[row] = distance_bits_of(work.list(row)[LANES - 1]);
    });
    launch_warps(step_uphill, work.count, work, radius_bits, uphill);
    for_each(work.count, [=] __device__(size_t slot) {
        uint32_t row = work.owners[slot];
        for (unsigned step = 0; step < MOST_STEPS && uphill[row] != row; step++)
            row = uphill[row];
        peaks[slot] = row;
    });
    lists.order = line_up(work.owners, peaks, work.count, 1, work.count).owners;
}

} // namespace fb::rsfk
