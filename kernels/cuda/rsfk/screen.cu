/* Marks the paths of two links that end within the radius of the owner's list.
 *
 * Owner by owner, each candidate would be read for one distance. But all owners that link to a row
 * want that row's 32 links, so links are sorted by the row that they lead to, and compared as
 * tiles: 48 rows are read for 512 distances. A tile gives a pair the same bits as a line does, so
 * the screen changes no result. */
#include "cuda/rsfk/list.cuh"

namespace fb::rsfk
{
namespace
{

/* A link is named by its index in Links::rows, in 32 bits. */
constexpr uint32_t NO_INDEX = UINT32_MAX;
constexpr size_t MOST_OWNERS = NO_INDEX / LANES;

/* One warp per owner. Numbers the links to each row from 1; one with no untried path gets 0. */
__global__ void number_links(ListWork work, const uint32_t *links, const bool *any_new,
                             uint32_t *arrivals, uint32_t *numbers)
{
    if (warp_id() >= work.count)
        return;
    const uint32_t index = work.owners[warp_id()] * LANES + lane_id();
    const uint32_t link = links[index], row = link & ~NEW_LINK;
    const bool untried = link != NO_LINK && (link & NEW_LINK || any_new[row]);
    numbers[index] = untried ? atomicAdd(&arrivals[row], 1) + 1 : 0;
}

/* One thread per row. Turns its count of arrivals into its first tile. */
__global__ void reserve_tiles(ListWork work, uint32_t *arrivals, uint32_t *tile_count)
{
    const size_t slot = warp_id() * LANES + lane_id();
    const uint32_t row = work.owners[min(slot, work.count - 1)];
    const uint32_t tiles = slot < work.count ? divide_up(arrivals[row], TILE_OWNERS) : 0;
    const uint32_t end = sum_through_lane(tiles);
    const uint32_t first =
        from_lane(lane_id() == LANES - 1 ? atomicAdd(tile_count, end) : 0, LANES - 1);
    if (slot < work.count)
        arrivals[row] = first + end - tiles;
}

/* One warp per owner. */
__global__ void place_links(ListWork work, const uint32_t *links, const uint32_t *first_tiles,
                            const uint32_t *numbers, uint32_t *placed)
{
    if (warp_id() >= work.count)
        return;
    const uint32_t index = work.owners[warp_id()] * LANES + lane_id();
    if (numbers[index] == 0)
        return;
    const size_t first_tile = first_tiles[links[index] & ~NEW_LINK];
    placed[first_tile * TILE_OWNERS + numbers[index] - 1] = index;
}

/* One warp per tile. */
template <typename Precision>
__global__ void __launch_bounds__(BLOCK_THREADS, 6)
    mark_paths(ListWork work, Precision rows, const uint32_t *links, const uint32_t *placed,
               size_t tile_count, uint32_t *marks)
{
    __shared__ TileRow tiles[BLOCK_WARPS][TILE_OWNERS];
    if (warp_id() >= tile_count)
        return;
    TileRow *tile = tiles[warp_in_block()];
    const unsigned lane = lane_id(), side = lane / TILE_OWNERS;
    const uint32_t index = placed[warp_id() * TILE_OWNERS + lane % TILE_OWNERS];
    const uint32_t first_index = from_lane(index, 0);
    const uint32_t owner = (index == NO_INDEX ? first_index : index) / LANES;
    const uint32_t via = links[first_index] & ~NEW_LINK, onward = links[via * LANES + lane];
    const uint32_t worst = distance_bits_of(work.list(owner)[work.length - 1]);
    tile_distances(rows, owner, rows, onward == NO_LINK ? via : onward & ~NEW_LINK, tile);

    /* Two lanes share an owner, and take half of the columns each. */
    uint32_t near = 0;
#pragma unroll
    for (unsigned i = 0; i < LANES / 2; i++) {
        const float distance = tile[lane % TILE_OWNERS][side * LANES / 2 + i];
        near |= uint32_t(__float_as_uint(distance) <= worst) << i;
    }
    near |= __shfl_down_sync(ALL_LANES, near, TILE_OWNERS) << LANES / 2;
    if (side == 0 && index != NO_INDEX)
        marks[index] = near;
}

} // namespace

Buffer<uint32_t> screen_paths(const Search &search, const Lists &lists, const Links &links)
{
    if (!search.is_graph() || search.owners.count > MOST_OWNERS)
        return {};
    const ListWork work(search, lists);
    /* A link's number gives way to its marks. */
    Buffer<uint32_t> marks(work.count * LANES), arrivals(work.count), counter(1);
    arrivals.fill_bytes(0);
    counter.fill_bytes(0);
    launch_warps(number_links, work.count, work, links.rows.data(), links.any_new.data(),
                 arrivals.data(), marks.data());
    launch_warps(reserve_tiles, divide_up(work.count, LANES), work, arrivals.data(),
                 counter.data());
    const size_t tile_count = counter.read();
    Buffer<uint32_t> placed(tile_count * TILE_OWNERS);
    placed.fill_bytes(0xff);
    launch_warps(place_links, work.count, work, links.rows.data(), arrivals.data(), marks.data(),
                 placed.data());
    in_shared_precision(search.base, search.base, [&](auto rows, auto) {
        launch_warps(mark_paths<decltype(rows)>, tile_count, work, rows, links.rows.data(),
                     placed.data(), tile_count, marks.data());
    });
    return marks;
}

} // namespace fb::rsfk
