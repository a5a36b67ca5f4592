/* Grows many trees at once, about five levels for each pass over the rows.
 *
 * A round draws 32 pivots from every node that is still too large, and builds a subtree on them:
 * each split picks two of the pivots that reached it, which are a random sample of the rows that
 * will. One tile of distances to the pivots then takes a row through the whole subtree, to one of
 * 32 buckets. Splits of no more than a leaf's worth of rows are dropped, and the rows are sorted by
 * bucket. That sort is stable, so the seed fixes every tree; only the nodes' numbers vary. */
#include "cuda/rsfk/stages.cuh"

#include <algorithm>

namespace fb::rsfk
{
namespace
{

constexpr unsigned PIECE_ROWS = 128;

/* Rows times trees grown together at the usual leaf size; it bounds the scratch memory. */
constexpr size_t BATCH_POSITIONS = size_t(1) << 26;

/* No sound data needs this many rounds. From here on rows are dealt out at random, which ends the
 * work on those that rounding keeps on one side of every hyperplane. */
constexpr unsigned BLIND_ROUND = 24;

/* A node that is still too large. Its rows are handed to warps in pieces. */
struct OpenNode {
    uint32_t node, tree, begin, size, first_piece;
};

/* Buckets are numbered from left to right, and a split is named by the first bucket on its right:
 * split s parts buckets [low, s) from [s, high). Name 0 means that there is no split. */
struct alignas(8) Split {
    uint8_t pivots[2], children[2], low, high;
};

struct Subtree {
    Split splits[LANES]; /* the root is splits[0].children[0] */
    uint32_t pivots[LANES];
    uint32_t bucket_begin[LANES], bucket_node[LANES];
};

struct Counters {
    uint32_t nodes, open, pieces;
};

/* Positions count from the start of the batch's first tree. */
struct Round {
    size_t rows, first_tree, leaf_size;
    uint64_t seed;
    bool blind;
    uint32_t open_count, piece_count;
    const OpenNode *open;
    Subtree *subtrees;
    uint32_t *piece_open;               /* per piece, its entry in `open` */
    uint32_t *counts, *offsets;         /* per piece and bucket */
    uint32_t *order, *leaves, *unmoved; /* per position */
    uint8_t *buckets;
    Node *nodes;
    OpenNode *next_open;
    Counters *counters;

    __device__ size_t position(const OpenNode &node) const
    {
        return node.tree * rows + node.begin;
    }
    __device__ uint64_t seed_of(const OpenNode &node) const
    {
        return hash(hash(seed, first_tree + node.tree), node.begin);
    }
};

__device__ unsigned pivot_count(const OpenNode &node)
{
    return min(node.size, LANES);
}

__device__ unsigned random_lane(unsigned lanes, uint64_t seed, uint64_t item)
{
    for (unsigned skip = random_below(seed, item, __popc(lanes)); skip > 0; skip--)
        lanes &= lanes - 1;
    return first_lane(lanes);
}

/* A tie is settled by a coin, so that identical rows do split. */
__device__ bool goes_right(float to_first, float to_second, uint64_t coins, unsigned split)
{
    return to_first == to_second ? (coins >> split) & 1 : to_second < to_first;
}

/* Each lane follows its own pivot down, in step with the others in its group. `distances` are
 * those among the pivots. */
__device__ void split_pivots(const TileRow *distances, unsigned count, uint64_t seed, Split *splits)
{
    const unsigned lane = lane_id();
    const uint64_t coins = hash(seed, ~uint64_t(lane));
    unsigned group = lanes_where(lane < count), low = 0;
    uint8_t *link = &splits[0].children[0];
    if (lane >= count)
        group = 1u << lane;
    while (lanes_where(__popc(group) > 1)) {
        const unsigned high = low + __popc(group), name = (high * LANES + low) * 2;
        const bool splitting = __popc(group) > 1;
        const unsigned first = random_lane(group, seed, name);
        const unsigned others = group & ~(1u << first);
        const unsigned apart =
            others & lanes_where(distances[first][lane] != distances[first][first]);
        const unsigned second = splitting ? random_lane(apart ? apart : others, seed, name + 1) : 0;
        const bool right =
            lane == second ||
            (lane != first &&
             goes_right(distances[lane][first], distances[lane][second], coins, high - low));
        const unsigned left_group = group & lanes_where(!right);
        const unsigned middle = low + __popc(left_group);
        if (splitting && lane == first) {
            splits[middle] = {{uint8_t(first), uint8_t(second)}, {}, uint8_t(low), uint8_t(high)};
            *link = middle;
        }
        __syncwarp();
        if (splitting) {
            link = &splits[middle].children[right];
            group = right ? group & ~left_group : left_group;
            low = right ? middle : low;
        }
    }
}

/* One warp per open node. */
template <typename Precision>
__global__ void plan_subtrees(Round round, Precision rows)
{
    __shared__ TileRow tiles[BLOCK_WARPS][LANES];
    __shared__ Split all_splits[BLOCK_WARPS][LANES];
    if (warp_id() >= round.open_count)
        return;
    const unsigned lane = lane_id();
    const OpenNode node = round.open[warp_id()];
    const uint64_t seed = round.seed_of(node);
    const unsigned count = pivot_count(node);

    /* One pivot from each of `count` equal stretches, so that none is drawn twice. */
    const uint64_t stretch = lane % count;
    const uint32_t from = stretch * node.size / count, to = (stretch + 1) * node.size / count;
    const uint32_t pivot =
        round.order[round.position(node) + from + random_below(seed, stretch, to - from)];

    TileRow *tile = tiles[warp_in_block()];
    Split *splits = all_splits[warp_in_block()];
    splits[lane] = {};
    for (unsigned first = 0; first < LANES; first += TILE_OWNERS)
        tile_distances(rows, from_lane(pivot, first + lane % TILE_OWNERS), rows, pivot,
                       tile + first);
    split_pivots(tile, count, seed, splits);

    Subtree &subtree = round.subtrees[warp_id()];
    subtree.pivots[lane] = pivot;
    subtree.splits[lane] = splits[lane];
    for (size_t piece = lane; piece < divide_up(node.size, PIECE_ROWS); piece += LANES)
        round.piece_open[node.first_piece + piece] = warp_id();
}

__device__ unsigned find_bucket(const Split *splits, const float *to_pivots, uint64_t coins,
                                bool blind)
{
    unsigned bucket = 0;
    for (unsigned name = splits[0].children[0]; name != 0;) {
        const Split &split = splits[name];
        const float to_first = to_pivots[split.pivots[0]];
        const float to_second = blind ? to_first : to_pivots[split.pivots[1]];
        const bool right = goes_right(to_first, to_second, coins, name);
        bucket = right ? name : name - 1;
        name = split.children[right];
    }
    return bucket;
}

/* The rows [begin, end) of an open node. */
struct Piece {
    uint32_t open;
    OpenNode node;
    size_t begin, end;

    __device__ Piece(const Round &round, size_t number)
        : open(round.piece_open[number]), node(round.open[open]),
          begin(round.position(node) + (number - node.first_piece) * PIECE_ROWS),
          end(min(begin + PIECE_ROWS, round.position(node) + node.size))
    {
    }
};

/* One warp per piece. */
template <typename Precision>
__global__ void assign_buckets(Round round, Precision rows)
{
    __shared__ TileRow tiles[BLOCK_WARPS][LANES];
    __shared__ Split all_splits[BLOCK_WARPS][LANES];
    __shared__ uint32_t all_counts[BLOCK_WARPS][LANES];
    if (warp_id() >= round.piece_count)
        return;
    const unsigned lane = lane_id();
    const Piece piece(round, warp_id());
    const uint64_t seed = ~round.seed_of(piece.node);
    const uint32_t pivot = round.subtrees[piece.open].pivots[lane];
    TileRow *tile = tiles[warp_in_block()];
    Split *splits = all_splits[warp_in_block()];
    uint32_t *counts = all_counts[warp_in_block()];
    splits[lane] = round.subtrees[piece.open].splits[lane];
    counts[lane] = 0;

    for (size_t start = piece.begin; start < piece.end; start += LANES) {
        const size_t at = start + lane;
        const uint32_t row = round.order[min(at, piece.end - 1)];
        for (unsigned first = 0; first < LANES && start + first < piece.end; first += TILE_OWNERS)
            tile_distances(rows, from_lane(row, first + lane % TILE_OWNERS), rows, pivot,
                           tile + first);
        if (at < piece.end) {
            const unsigned bucket = find_bucket(splits, tile[lane], hash(seed, row), round.blind);
            round.buckets[at] = bucket;
            round.unmoved[at] = row;
            atomicAdd(&counts[bucket], 1);
        }
    }
    __syncwarp();
    round.counts[warp_id() * LANES + lane] = counts[lane];
}

/* Gives each piece its offset within this lane's bucket, and returns the bucket's size. */
__device__ uint32_t sum_pieces(const uint32_t *__restrict__ counts, uint32_t *__restrict__ offsets,
                               size_t pieces)
{
    uint32_t total = 0;
#pragma unroll 16
    for (size_t piece = 0; piece < pieces; piece++) {
        offsets[piece * LANES + lane_id()] = total;
        total += counts[piece * LANES + lane_id()];
    }
    return total;
}

__device__ void write_leaf(const Round &round, uint32_t number, uint32_t tree, uint32_t begin,
                           uint32_t size)
{
    Node &node = round.nodes[number];
    node.children = 0;
    node.leaf = {begin, size};
    if (size <= round.leaf_size)
        return;
    const uint32_t first_piece = atomicAdd(&round.counters->pieces, divide_up(size, PIECE_ROWS));
    round.next_open[atomicAdd(&round.counters->open, 1)] = {number, tree, begin, size, first_piece};
}

/* One warp per open node; lane s is both bucket s and split s. */
__global__ void write_nodes(Round round)
{
    __shared__ uint32_t all_begins[BLOCK_WARPS][LANES + 1];
    if (warp_id() >= round.open_count)
        return;
    const unsigned lane = lane_id();
    const OpenNode open = round.open[warp_id()];
    Subtree &subtree = round.subtrees[warp_id()];
    const size_t first_count = size_t(open.first_piece) * LANES;
    const uint32_t size = sum_pieces(round.counts + first_count, round.offsets + first_count,
                                     divide_up(open.size, PIECE_ROWS));
    uint32_t *begins = all_begins[warp_in_block()];
    begins[lane + 1] = open.begin + sum_through_lane(size);
    if (lane == 0)
        begins[0] = open.begin;
    __syncwarp();
    subtree.bucket_begin[lane] = begins[lane];

    const Split split = subtree.splits[lane];
    const unsigned kept = lanes_where(begins[split.high] - begins[split.low] > round.leaf_size);
    const uint32_t first_node =
        from_lane(lane == 0 ? atomicAdd(&round.counters->nodes, 2 * __popc(kept)) : 0, 0);
    const auto write_split = [&](uint32_t number, unsigned name) {
        Node &node = round.nodes[number];
        node.children = first_node + 2 * rank_among(kept, name);
        node.pivots[0] = subtree.pivots[subtree.splits[name].pivots[0]];
        node.pivots[1] = subtree.pivots[subtree.splits[name].pivots[1]];
    };
    if (lane == 0)
        write_split(open.node, split.children[0]);
    if (!(kept >> lane & 1))
        return;
#pragma unroll
    for (unsigned side = 0; side < 2; side++) {
        const uint32_t number = first_node + 2 * rank_among(kept, lane) + side;
        if (kept >> split.children[side] & 1) {
            write_split(number, split.children[side]);
            continue;
        }
        const unsigned low = side ? lane : split.low, high = side ? split.high : lane;
        write_leaf(round, number, open.tree, begins[low], begins[high] - begins[low]);
        for (unsigned bucket = low; bucket < high; bucket++)
            subtree.bucket_node[bucket] = number;
    }
}

/* The lanes among `present` whose bucket is `wanted`. */
__device__ unsigned lanes_in_bucket(unsigned present, unsigned bucket, unsigned wanted)
{
#pragma unroll
    for (unsigned bit = 1; bit < LANES; bit *= 2) {
        const unsigned set = lanes_where(bucket & bit);
        present &= wanted & bit ? set : ~set;
    }
    return present;
}

/* One warp per piece; lane b keeps the next free place of bucket b. */
__global__ void move_rows(Round round)
{
    if (warp_id() >= round.piece_count)
        return;
    const unsigned lane = lane_id();
    const Piece piece(round, warp_id());
    const Subtree &subtree = round.subtrees[piece.open];
    uint32_t next = subtree.bucket_begin[lane] + round.offsets[warp_id() * LANES + lane];
    for (size_t start = piece.begin; start < piece.end; start += LANES) {
        const size_t at = start + lane;
        const unsigned bucket = at < piece.end ? round.buckets[at] : 0;
        const unsigned members = lanes_in_bucket(lanes_where(at < piece.end), bucket, lane);
        const size_t to = piece.node.tree * round.rows + from_lane(next, bucket) +
                          rank_among(from_lane(members, bucket), lane);
        if (at < piece.end) {
            round.order[to] = round.unmoved[at];
            round.leaves[to] = subtree.bucket_node[bucket];
        }
        next += __popc(members);
    }
}

/* One thread per position. */
__global__ void plant_roots(Round round, size_t trees)
{
    const size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at >= trees * round.rows)
        return;
    const uint32_t tree = uint32_t(at) / uint32_t(round.rows), row = at - tree * round.rows;
    round.order[at] = row;
    round.leaves[at] = round.first_tree + tree;
    if (row == 0)
        write_leaf(round, round.first_tree + tree, tree, 0, round.rows);
}

void reserve_nodes(Forest &forest, size_t more)
{
    const size_t wanted = forest.node_count + more;
    if (wanted > UINT32_MAX)
        fail(FB_INVALID, "the forest has too many nodes; use fewer trees or a larger leaf_size");
    if (wanted <= forest.nodes.size())
        return;
    Buffer<Node> larger(wanted + wanted / 2);
    check(cudaMemcpyAsync(larger.data(), forest.nodes.data(), forest.node_count * sizeof(Node),
                          cudaMemcpyDeviceToDevice, stream()));
    forest.nodes = std::move(larger);
}

/* Splits the open nodes, and returns those that are open after it. */
Buffer<OpenNode> run_round(Round round, const Rows &rows, Forest &forest)
{
    reserve_nodes(forest, size_t(round.open_count) * 2 * (LANES - 1));
    const size_t most_rows = size_t(round.piece_count) * PIECE_ROWS;
    Buffer<OpenNode> next_open(
        std::min(size_t(round.open_count) * LANES, most_rows / round.leaf_size));
    Buffer<Subtree> subtrees(round.open_count);
    Buffer<uint32_t> piece_open(round.piece_count), counts(piece_open.size() * LANES),
        offsets(counts.size());
    round.nodes = forest.nodes.data();
    round.next_open = next_open.data();
    round.subtrees = subtrees.data();
    round.piece_open = piece_open.data();
    round.counts = counts.data();
    round.offsets = offsets.data();
    check(cudaMemsetAsync(&round.counters->open, 0, sizeof(Counters) - offsetof(Counters, open),
                          stream()));
    in_shared_precision(rows, rows, [&](auto precision, auto) {
        launch_warps(plan_subtrees<decltype(precision)>, round.open_count, round, precision);
        launch_warps(assign_buckets<decltype(precision)>, round.piece_count, round, precision);
    });
    launch_warps(write_nodes, round.open_count, round);
    launch_warps(move_rows, round.piece_count, round);
    return next_open;
}

void grow_batch(const Rows &rows, const fb_index_options &options, size_t first_tree, size_t trees,
                Forest &forest)
{
    const Counters start = {uint32_t(forest.node_count), 0, 0};
    Buffer<Counters> counters(&start, 1);
    Buffer<uint32_t> unmoved(trees * rows.count);
    Buffer<uint8_t> buckets(unmoved.size());
    Buffer<OpenNode> open(trees);
    Round round{};
    round.rows = rows.count;
    round.first_tree = first_tree;
    round.leaf_size = options.leaf_size;
    round.order = forest.order.owners.data() + first_tree * rows.count;
    round.leaves = forest.order.leaves.data() + first_tree * rows.count;
    round.unmoved = unmoved.data();
    round.buckets = buckets.data();
    round.nodes = forest.nodes.data();
    round.next_open = open.data();
    round.counters = counters.data();
    launch(plant_roots, divide_up(unmoved.size(), 256), 256, 0, round, trees);
    for (unsigned number = 0;; number++) {
        const Counters now = counters.read();
        forest.node_count = now.nodes;
        if (now.open == 0)
            return;
        round.seed = hash(options.seed, number);
        round.blind = number >= BLIND_ROUND;
        round.open = open.data();
        round.open_count = now.open;
        round.piece_count = now.pieces;
        open = run_round(round, rows, forest);
    }
}

} // namespace

Forest grow_forest(const Rows &rows, const fb_index_options &options)
{
    phase("trees");
    const size_t positions = options.trees * rows.count;
    Forest forest{options.trees, options.trees, Buffer<Node>(options.trees),
                  Lineup{rows.count, Buffer<uint32_t>(positions), Buffer<uint32_t>(positions)}};
    /* Small leaves mean many open nodes, each with a subtree. */
    const size_t budget =
        BATCH_POSITIONS / PIECE_ROWS * std::min<size_t>(options.leaf_size, PIECE_ROWS);
    const size_t batch = std::max<size_t>(budget / rows.count, 1);
    for (size_t first = 0; first < options.trees; first += batch)
        grow_batch(rows, options, first, std::min(batch, options.trees - first), forest);
    return forest;
}

} // namespace fb::rsfk
