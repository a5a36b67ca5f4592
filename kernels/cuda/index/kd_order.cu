/* Orders rows as a balanced kd-tree does: each run is sorted by its most varied feature, and then
 * its two halves are. Long runs take one radix sort a level, and short ones a thread block each.
 * The order decides what can be skipped, and never a result. */
#include "cuda/index/index.cuh"
#include "cuda/runtime/primitives.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr uint32_t SHORT_RUN = 1024, SAMPLED_BY_LANE = 4, MOST_VALUE_BITS = 18;

struct Points {
    const float *values;
    size_t stride, dimensions, count;

    __device__ float at(uint32_t row, size_t f) const
    {
        return values[row * stride + f];
    }
};

/* Values are taken relative to one of the run's own, which keeps the digits that differ. */
struct Split {
    uint32_t feature;
    float origin;
};

/* One warp a run. */
__global__ void choose_splits(Points points, const uint32_t *rows, size_t run, Split *splits)
{
    const size_t first = blockIdx.x * run, length = min(run, points.count - first);
    uint32_t sampled[SAMPLED_BY_LANE];
    for (uint32_t i = 0; i < SAMPLED_BY_LANE; i++)
        sampled[i] = rows[first + (32 * i + threadIdx.x) * length / (32 * SAMPLED_BY_LANE)];
    float most = -1;
    for (uint32_t f = 0; f < points.dimensions; f++) {
        const float origin = points.at(rows[first + length / 2], f);
        float sum = 0, squares = 0;
        for (const uint32_t row : sampled) {
            const float value = (points.at(row, f) - origin) / (32 * SAMPLED_BY_LANE);
            sum += value;
            squares += value * value;
        }
        sum = warp_sum(sum);
        const float variance = warp_sum(squares) - sum * sum / (32 * SAMPLED_BY_LANE);
        if (threadIdx.x == 0 && (f == 0 || variance > most)) {
            most = variance;
            splits[blockIdx.x] = {f, origin};
        }
    }
}

Buffer<uint32_t> split_long_runs(Points points, const uint32_t *rows, int level)
{
    const size_t runs = divide_up(points.count, size_t(1) << level);
    const int run_bits = bits_for(runs), value_bits = std::min<int>(32 - run_bits, MOST_VALUE_BITS);
    const Buffer<Split> split_buffer(runs);
    const Buffer<uint32_t> key_buffer(points.count);
    const Split *splits = split_buffer.data();
    uint32_t *keys = key_buffer.data();
    launch(choose_splits, runs, 32, 0, points, rows, size_t(1) << level, split_buffer.data());
    for_each(points.count, [=] __device__(size_t i) {
        const Split split = splits[i >> level];
        const float value = points.at(rows[i], split.feature) - split.origin;
        keys[i] = uint32_t(i >> level) << value_bits | ordered_bits(value) >> (32 - value_bits);
    });
    return sort_by_key(keys, rows, points.count, run_bits + value_bits);
}

/* The sums of both numbers over this thread's run. */
__device__ float2 add_over_run(float2 own, uint32_t run)
{
    __shared__ float2 by_warp[SHORT_RUN / 32];
    for (uint32_t offset = 1; offset < min(run, 32u); offset *= 2) {
        own.x += __shfl_xor_sync(ALL_LANES, own.x, offset);
        own.y += __shfl_xor_sync(ALL_LANES, own.y, offset);
    }
    if (run <= 32)
        return own;
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        by_warp[threadIdx.x / 32] = own;
    __syncthreads();
    const uint32_t lane = threadIdx.x % 32;
    own = lane < run / 32 ? by_warp[threadIdx.x / run * run / 32 + lane] : make_float2(0, 0);
    return make_float2(warp_sum(own.x), warp_sum(own.y));
}

/* A bitonic sort of each run. */
__device__ Key sort_run(Key own, uint32_t run, Key *keys)
{
    for (uint32_t size = 2; size <= run; size *= 2) {
        const bool ascending = size == run || !(threadIdx.x & size);
        for (uint32_t offset = size / 2; offset > 0; offset /= 2) {
            Key other;
            if (offset < 32) {
                other = __shfl_xor_sync(ALL_LANES, own, offset);
            } else {
                __syncthreads();
                keys[threadIdx.x] = own;
                __syncthreads();
                other = keys[threadIdx.x ^ offset];
            }
            own = ascending == !(threadIdx.x & offset) ? min(own, other) : max(own, other);
        }
    }
    return own;
}

/* Threads past the end hold the greatest key, and so stay there. */
__global__ void __launch_bounds__(SHORT_RUN)
    split_short_runs(Points points, uint32_t *rows, uint32_t leaf)
{
    __shared__ Key keys[SHORT_RUN];
    const size_t i = size_t(blockIdx.x) * SHORT_RUN + threadIdx.x;
    const bool present = i < points.count;
    uint32_t row = present ? rows[i] : FB_NO_ROW;
    for (uint32_t run = SHORT_RUN; run > leaf; run /= 2) {
        __syncthreads();
        keys[threadIdx.x] = row;
        __syncthreads();
        const uint32_t origin = key_row(keys[threadIdx.x / run * run]);
        const float length = present ? float(min(size_t(run), points.count - i / run * run)) : 1;
        float most = -1, chosen = 0;
        for (uint32_t f = 0; f < points.dimensions; f++) {
            const float value = present ? (points.at(row, f) - points.at(origin, f)) / length : 0;
            const float2 sums = add_over_run(make_float2(value, value * value), run);
            const float variance = sums.y - sums.x * sums.x / length;
            if (variance > most) {
                most = variance;
                chosen = value;
            }
        }
        row =
            key_row(sort_run(present ? Key(ordered_bits(chosen)) << 32 | row : ~Key(0), run, keys));
    }
    if (present)
        rows[i] = row;
}

} // namespace

Buffer<uint32_t> kd_order(RowSet rows, size_t stride, size_t dimensions, size_t leaf)
{
    const Points points = {rows.values, stride, dimensions, rows.count};
    Buffer<uint32_t> order(rows.count);
    deliver(order.data(), rows.rows, rows.count * sizeof(uint32_t));
    for (int level = bits_for(rows.count); size_t(1) << level > SHORT_RUN; level--)
        order = split_long_runs(points, order.data(), level);
    launch(split_short_runs, divide_up(rows.count, SHORT_RUN), SHORT_RUN, 0, points, order.data(),
           uint32_t(leaf));
    return order;
}

} // namespace fb
