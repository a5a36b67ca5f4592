/* Fills the lists from the leaves, and scores the finished lists exactly. */
#include "cuda/rsfk/list.cuh"

#include <algorithm>

namespace fb::rsfk
{
namespace
{

/* List entries that keep a large GPU busy. With fewer, several trees fill copies of the lists. */
constexpr size_t BUSY_ENTRIES = size_t(1) << 22;

/* Rounding may misorder the end of a list, so up to this many entries past k are scored exactly. */
constexpr size_t SPARE_ENTRIES = 8;

/* Trees from some tree on, and their lineups. */
struct Trees {
    const Node *nodes;
    const uint32_t *order, *owners, *leaves;
    size_t rows;

    Trees(const Search &search, size_t first)
        : nodes(search.forest.nodes.data()),
          order(search.forest.order.owners.data() + first * search.base.count),
          owners(search.lineup.owners.data() + first * search.lineup.count),
          leaves(search.lineup.leaves.data() + first * search.lineup.count), rows(search.base.count)
    {
    }
};

/* A warp takes 16 owners from one tree's lineup, which are in one leaf or a few, and compares them
 * with those leaves 32 rows at a time. Each tree of a launch (blockIdx.y) has its own copy of the
 * lists, so that no list has two writers. */
template <typename List, typename Precision>
__global__ void __launch_bounds__(BLOCK_THREADS, 4)
    offer_leaves(ListWork work, Precision owners, Precision base, Trees trees)
{
    __shared__ TileRow tiles[BLOCK_WARPS][TILE_OWNERS];
    const size_t first_slot = warp_id() * TILE_OWNERS;
    if (first_slot >= work.count)
        return;
    TileRow *tile = tiles[warp_in_block()];
    const unsigned lane = lane_id();
    const size_t copy = blockIdx.y * work.count;
    const size_t slot = copy + min(first_slot + lane % TILE_OWNERS, work.count - 1);
    const unsigned present = lanes_where(lane < TILE_OWNERS && first_slot + lane < work.count);
    const uint32_t owner = trees.owners[slot], leaf = trees.leaves[slot];
    const uint32_t leaf_begin = trees.nodes[leaf].leaf.begin;
    const uint32_t leaf_size = trees.nodes[leaf].leaf.size;

    List lists[TILE_OWNERS];
#pragma unroll
    for (unsigned i = 0; i < TILE_OWNERS; i++)
        lists[i].open(work.list(copy + from_lane(owner, i)), work.length);

    for (unsigned waiting = present; waiting;) {
        const unsigned leader = first_lane(waiting);
        const unsigned members = waiting & lanes_where(leaf == from_lane(leaf, leader));
        const uint32_t *rows =
            trees.order + blockIdx.y * trees.rows + from_lane(leaf_begin, leader);
        const uint32_t size = from_lane(leaf_size, leader);
        waiting &= ~members;
        for (uint32_t start = 0; start < size; start += LANES) {
            const uint32_t row = rows[min(start + lane, size - 1)];
            tile_distances(owners, owner, base, row, tile);
#pragma unroll
            for (unsigned i = 0; i < TILE_OWNERS; i++) {
                if (members >> i & 1) {
                    const bool is_self = work.is_self(from_lane(owner, i), row);
                    offer(lists[i], row, tile[i][lane], start + lane < size && !is_self);
                }
            }
        }
    }
#pragma unroll
    for (unsigned i = 0; i < TILE_OWNERS; i++) {
        if (present >> i & 1)
            lists[i].close(work.list(copy + from_lane(owner, i)));
    }
}

/* One warp per owner. */
template <typename List>
__global__ void merge_copies(ListWork work, size_t copies)
{
    if (warp_id() >= work.count)
        return;
    List list;
    list.open(work.list(warp_id()), work.length);
    for (size_t copy = 1; copy < copies; copy++) {
        for (size_t i = lane_id(); i < work.length; i += LANES) {
            const uint64_t key = work.list(copy * work.count + warp_id())[i];
            offer(list, row_of(key), __uint_as_float(distance_bits_of(key)), key != NO_KEY);
        }
    }
    list.close(work.list(warp_id()));
}

/* A list that its leaves could not fill is offered the rows around its leaf in the first tree,
 * which are those of the nearest subtrees. One warp per owner. */
template <typename List, typename Precision>
__global__ void fill_short_lists(ListWork work, Precision owners, Precision base, Trees trees)
{
    if (warp_id() >= work.count)
        return;
    const uint32_t owner = trees.owners[warp_id()];
    if (!lanes_where(work.list(owner)[work.length - LANES + lane_id()] == NO_KEY))
        return;
    const Node &node = trees.nodes[trees.leaves[warp_id()]];
    const size_t size = min(2 * work.length, trees.rows);
    const size_t middle = node.leaf.begin + node.leaf.size / 2;
    const uint32_t *rows = trees.order + min(middle - min(middle, size / 2), trees.rows - size);
    List list;
    list.open(work.list(owner), work.length);
    for (size_t start = 0; start < size; start += LANES) {
        const uint32_t row = rows[min(start + lane_id(), size - 1)];
        offer(list, row, line_distances(owners, owner, base, row),
              start + lane_id() < size && !work.is_self(owner, row));
    }
    list.close(work.list(owner));
}

/* 32 squared differences of each of 32 rows. The padding keeps rows in different banks. */
using Squares = float4[LANES][LANES / 4 + 1];

/* As line_distances, for a multiple of 4 features, but with whole cache lines per load: eight lanes
 * square 32 features of one row, and the row's own lane then adds them in order. */
__device__ float staged_distances(const float *owner, FloatRows base, uint32_t candidate,
                                  Squares &squares)
{
    constexpr unsigned WORDS = LANES / 4, TOGETHER = LANES / WORDS;
    const unsigned word = lane_id() % WORDS, first_row = lane_id() / WORDS;
    const float *rows[WORDS];
#pragma unroll
    for (unsigned i = 0; i < WORDS; i++)
        rows[i] = base.row(from_lane(candidate, first_row + i * TOGETHER));
    float sum = 0;
    for (size_t start = 0; start < base.features; start += LANES) {
        const size_t f = start + 4 * word;
        const auto load = [&](const float *row) {
            return f < base.features ? __ldg(reinterpret_cast<const float4 *>(row + f)) : float4{};
        };
        const float4 a = load(owner);
        float4 others[WORDS];
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++)
            others[i] = load(rows[i]);
        __syncwarp();
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            const float4 b = others[i];
            squares[first_row + i * TOGETHER][word] = {square(a.x - b.x), square(a.y - b.y),
                                                       square(a.z - b.z), square(a.w - b.w)};
        }
        __syncwarp();
#pragma unroll
        for (unsigned i = 0; i < WORDS; i++) {
            const float4 terms = squares[lane_id()][i];
            sum = sum + terms.x + terms.y + terms.z + terms.w;
        }
    }
    return sum;
}

/* One warp per owner: exact keys for the first `scored` entries, then each goes to its rank. */
__global__ void score_exactly(ListWork work, FloatRows owners, FloatRows base, size_t scored,
                              uint64_t *scratch, size_t k, fb_neighbor *found)
{
    __shared__ Squares squares[BLOCK_WARPS];
    if (warp_id() >= work.count)
        return;
    const uint32_t owner = work.owners[warp_id()];
    uint64_t *exact = scratch + warp_id() * scored;
    for (size_t start = 0; start < scored; start += LANES) {
        const size_t i = start + lane_id();
        const uint32_t row = row_of(work.list(owner)[min(i, scored - 1)]);
        const float distance =
            base.features % 4 == 0
                ? staged_distances(owners.row(owner), base, row, squares[warp_in_block()])
                : line_distances(owners, owner, base, row);
        if (i < scored)
            exact[i] = make_key(__float_as_uint(distance), row);
    }
    __syncwarp();
    for (size_t i = lane_id(); i < scored; i += LANES) {
        const uint64_t key = exact[i];
        uint32_t rank = 0;
        for (size_t j = 0; j < scored; j++)
            rank += exact[j] < key;
        if (rank < k)
            found[owner * k + rank] = {row_of(key), __uint_as_float(distance_bits_of(key))};
    }
}

} // namespace

Lists compare_leaves(const Search &search, size_t k)
{
    phase("leaves");
    const size_t length = round_up(k, LANES), count = search.owners.count;
    const size_t trees = search.forest.trees;
    const size_t copies = std::clamp<size_t>(BUSY_ENTRIES / (count * length), 1, trees);
    Lists lists{length, Buffer<uint64_t>(copies * count * length)};
    lists.keys.fill_bytes(0xff);
    const ListWork work(search, lists);
    with_list_types(search, lists, [&](auto list, auto owners, auto base) {
        using List = decltype(list);
        using Precision = decltype(base);
        for (size_t first = 0; first < trees; first += copies) {
            const dim3 grid(divide_up(count, BLOCK_WARPS * TILE_OWNERS),
                            std::min(copies, trees - first));
            launch(offer_leaves<List, Precision>, grid, BLOCK_THREADS, 0, work, owners, base,
                   Trees(search, first));
        }
        if (copies > 1)
            launch_warps(merge_copies<List>, count, work, copies);
        launch_warps(fill_short_lists<List, Precision>, count, work, owners, base,
                     Trees(search, 0));
    });
    return lists;
}

void finish_lists(const Search &search, const Lists &lists, size_t k, fb_neighbor *found)
{
    phase("exact");
    const size_t count = search.owners.count, others = search.base.count - search.is_graph();
    const size_t scored = std::min({k + SPARE_ENTRIES, lists.length, others});
    Buffer<uint64_t> scratch(count * scored);
    Buffer<fb_neighbor> answer(count * k);
    launch_warps(score_exactly, count, ListWork(search, lists), search.owners.exact(),
                 search.base.exact(), scored, scratch.data(), k, answer.data());
    answer.copy_to(found, count * k);
}

} // namespace fb::rsfk
