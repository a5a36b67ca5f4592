#include "cuda/graph/stages.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr size_t MOST_DIMENSIONS = 32, BOX_DIMENSIONS = 16;
constexpr int BIN_SHIFT = 18, BINS = 1 << (31 - BIN_SHIFT);

/* As kernels read Stages. */
struct View {
    size_t blocks, dimensions;
    const float *centroids, *low, *high, *thresholds;

    explicit View(const Stages &stages)
        : blocks(stages.blocks), dimensions(stages.dimensions), centroids(stages.centroids.data()),
          low(stages.low.data()), high(stages.high.data()), thresholds(stages.thresholds.data())
    {
    }

    /* The same bits in either order, and at every call. */
    __device__ float distance(size_t a, size_t b) const
    {
        float sum = 0;
        for (size_t f = 0; f < dimensions; f++)
            sum = fb_euclidean_add(sum, centroids[f * blocks + a], centroids[f * blocks + b]);
        return sum;
    }

    /* Whether either block has come to the other before that stage. */
    __device__ bool met_before(size_t stage, size_t a, size_t b, float apart) const
    {
        return stage > 0 && apart <= fmaxf(thresholds[(stage - 1) * blocks + a],
                                           thresholds[(stage - 1) * blocks + b]);
    }

    __device__ bool in_reach(size_t tile, size_t other, const float *reaches) const
    {
        float sum = 0;
        for (size_t f = 0; f < min(dimensions, BOX_DIMENSIONS); f++) {
            const float *least = low + f * 2 * blocks, *most = high + f * 2 * blocks;
            const float gap = fmaxf(fmaxf(least[tile] - most[other], least[other] - most[tile]), 0);
            sum += gap * gap;
        }
        return sqrtf(sum) * (1 - 0x1p-16f) <= fmaxf(reaches[tile], reaches[other]);
    }
};

/* One thread block for each block of rows, with a histogram of its distances to all others. */
__global__ void find_thresholds(View view, size_t first_blocks, size_t stages, float *thresholds)
{
    __shared__ uint32_t counts[BINS], by_thread[256];
    constexpr int OWN = BINS / 256;
    for (int bin = threadIdx.x; bin < BINS; bin += 256)
        counts[bin] = 0;
    __syncthreads();
    for (size_t other = threadIdx.x; other < view.blocks; other += 256)
        atomicAdd(&counts[__float_as_uint(view.distance(blockIdx.x, other)) >> BIN_SHIFT], 1);
    __syncthreads();
    by_thread[threadIdx.x] = 0;
    for (int i = 0; i < OWN; i++)
        by_thread[threadIdx.x] += counts[OWN * threadIdx.x + (i + threadIdx.x) % OWN];
    __syncthreads();
    const size_t stage = threadIdx.x;
    if (stage >= stages)
        return;
    float threshold = INFINITY;
    if (stage + 1 < stages) {
        size_t wanted = first_blocks << 2 * stage, bin = 0;
        for (; by_thread[bin / OWN] < wanted; bin += OWN)
            wanted -= by_thread[bin / OWN];
        for (; counts[bin] < wanted; bin++)
            wanted -= counts[bin];
        threshold = __uint_as_float(uint32_t((bin + 1) << BIN_SHIFT) - 1);
    }
    thresholds[stage * view.blocks + blockIdx.x] = threshold;
}

/* Sets the bits for which wants(block, tile) holds. */
template <typename Wants>
__global__ void choose_tiles(size_t blocks, size_t tiles, size_t words, uint32_t *bits, Wants wants)
{
    const size_t word = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 32;
    const size_t block = word / words, tile = word % words * 32 + threadIdx.x % 32;
    if (block >= blocks)
        return;
    const uint32_t chosen = __ballot_sync(ALL_LANES, tile < tiles && wants(block, tile));
    if (threadIdx.x % 32 == 0)
        bits[word] = chosen;
}

template <typename Wants>
TileSet tiles_where(const Stages &stages, Wants wants)
{
    TileSet set(stages.rows);
    launch(choose_tiles<Wants>, divide_up(32 * set.bits.size(), 256), 256, 0, stages.blocks,
           divide_up(stages.rows, TILE), set.words, set.bits.data(), wants);
    return set;
}

} // namespace

TileSet::TileSet(size_t rows)
    : words(divide_up(divide_up(rows, TILE), 32)), bits(divide_up(rows, BLOCK_ROWS) * words)
{
    bits.fill_bytes(0);
}

double TileSet::pairs(size_t one_in) const
{
    Buffer<unsigned long long> total(1);
    total.fill_bytes(0);
    unsigned long long *sum = total.data();
    const uint32_t *all = bits.data();
    const size_t length = words;
    /* A warp a block. */
    for_each(32 * divide_up(bits.size() / words, one_in), [=] __device__(size_t thread) {
        float tiles = 0;
        for (size_t word = thread % 32; word < length; word += 32)
            tiles += float(__popc(all[thread / 32 * one_in * length + word]));
        tiles = warp_sum(tiles);
        if (thread % 32 == 0)
            atomicAdd(sum, (unsigned long long)tiles);
    });
    return double(total.read()) * TILE * BLOCK_ROWS;
}

Stages plan_stages(const Axes &axes, const Buffer<uint32_t> &order, size_t first_blocks)
{
    Stages stages = {};
    const size_t rows = stages.rows = order.size(), stride = axes.count;
    const size_t blocks = stages.blocks = divide_up(rows, BLOCK_ROWS);
    const size_t dimensions = stages.dimensions = std::min(axes.count, MOST_DIMENSIONS);
    stages.first_blocks = first_blocks;
    for (stages.count = 1; 3 * stages.blocks_met(stages.count - 1) < 2 * blocks;)
        stages.count++;
    stages.centroids = Buffer<float>(dimensions * blocks);
    stages.low = Buffer<float>(dimensions * 2 * blocks);
    stages.high = Buffer<float>(dimensions * 2 * blocks);
    stages.thresholds = Buffer<float>(stages.count * blocks);
    const float *coordinates = axes.coordinates.data();
    const uint32_t *columns = order.data();
    float *centroids = stages.centroids.data(), *low = stages.low.data(),
          *high = stages.high.data();
    for_each(blocks * dimensions, [=] __device__(size_t i) {
        const size_t block = i / dimensions, f = i % dimensions;
        float sum = 0;
        for (size_t tile = 2 * block; tile < 2 * block + 2; tile++) {
            float least = INFINITY, most = -INFINITY;
#pragma unroll 8
            for (size_t place = tile * TILE; place < (tile + 1) * TILE; place++) {
                const float value = coordinates[columns[min(place, rows - 1)] * stride + f];
                least = fminf(least, value);
                most = fmaxf(most, value);
                sum += value;
            }
            low[f * 2 * blocks + tile] = least;
            high[f * 2 * blocks + tile] = most;
        }
        centroids[f * blocks + block] = sum / BLOCK_ROWS;
    });
    launch(find_thresholds, blocks, 256, 0, View(stages), first_blocks, stages.count,
           stages.thresholds.data());
    return stages;
}

TileSet seed_tiles(const Stages &stages)
{
    const View view(stages);
    return tiles_where(stages, [=] __device__(size_t block, size_t tile) {
        return view.distance(block, tile / 2) <= view.thresholds[block];
    });
}

Buffer<float> tile_maxima(const float *values, size_t rows)
{
    Buffer<float> maxima(2 * divide_up(rows, BLOCK_ROWS));
    float *out = maxima.data();
    /* A warp a tile. */
    for_each(32 * maxima.size(), [=] __device__(size_t thread) {
        float most = -INFINITY;
        for (size_t i = thread / 32 * TILE + thread % 32; i < min((thread / 32 + 1) * TILE, rows);
             i += 32)
            most = fmaxf(most, values[i]);
        for (int offset = 1; offset < 32; offset *= 2)
            most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, offset));
        if (thread % 32 == 0)
            out[thread / 32] = most;
    });
    return maxima;
}

TileSet stage_tiles(const Stages &stages, size_t first, size_t end, const float *reaches)
{
    const View view(stages);
    const Buffer<float> maxima = tile_maxima(reaches, stages.rows);
    const float *by_tile = maxima.data();
    return tiles_where(stages, [=] __device__(size_t block, size_t tile) {
        const size_t other = tile / 2;
        if (other < block)
            return false;
        const float apart = view.distance(block, other);
        return view.met_before(end, block, other, apart) &&
               !view.met_before(first, block, other, apart) &&
               (view.in_reach(2 * block, tile, by_tile) ||
                view.in_reach(2 * block + 1, tile, by_tile));
    });
}

} // namespace fb
