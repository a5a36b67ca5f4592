/* Builds the index: upload, leave out repeats, shuffle, centre, scale and round. */
#include "cuda/index/index.cuh"
#include "cuda/runtime/primitives.cuh"

extern "C" {
#include "metric/check.h"
}

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>

namespace fb
{
namespace
{

constexpr size_t CENTRE_SAMPLE = 1024;
constexpr float LARGEST_HALF = 65504, SMALLEST_HALF = 0x1p-14f;

struct Survey {
    uint32_t repeats;
    float extent; /* the largest |value - centre| */
    float rho;
};

/* For values that are not negative. */
__device__ void raise_to(float *target, float value)
{
    if (value > *static_cast<volatile float *>(target))
        atomicMax(reinterpret_cast<unsigned *>(target), __float_as_uint(value));
}

/* One warp a feature. The centre is a sample's mean, moved to a coarse binary grid so that small
 * integers stay exact in half precision. Any centre is correct; a good one tightens the bound. */
__global__ void find_centre(RowSet sample, size_t features, float *centre)
{
    const size_t f = blockIdx.x;
    float low = INFINITY, high = -INFINITY, mean = 0;
#pragma unroll 8
    for (size_t i = threadIdx.x; i < sample.count; i += 32) {
        const float value = sample.values[sample.rows[i] * features + f];
        low = fminf(low, value);
        high = fmaxf(high, value);
        mean += value * (1.0f / float(sample.count));
    }
    for (int offset = 1; offset < 32; offset *= 2) {
        low = fminf(low, __shfl_xor_sync(ALL_LANES, low, offset));
        high = fmaxf(high, __shfl_xor_sync(ALL_LANES, high, offset));
        mean += __shfl_xor_sync(ALL_LANES, mean, offset);
    }
    const float grid = high > low ? ldexpf(1, max(ilogbf(high - low) - 4, -120)) : 1;
    if (threadIdx.x == 0)
        centre[f] = fminf(fmaxf(rintf(mean / grid) * grid, low), high);
}

/* Eight lanes a row. */
__global__ void find_extent(const float *values, size_t rows, size_t features, const float *centre,
                            float *extent)
{
    const size_t row = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 8;
    float most = 0;
    for (size_t f = threadIdx.x % 8; row < rows && f < features; f += 8)
        most = fmaxf(most, fabsf(values[row * features + f] - centre[f]));
    for (int offset = 1; offset < 32; offset *= 2)
        most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, offset));
    if (threadIdx.x % 32 == 0)
        raise_to(extent, most);
}

/* Four lanes a row, so that a warp reads and writes whole 128-byte lines. A query far outside the
 * base is clamped; its residual is then large or infinite, and the filter excludes nothing. */
__global__ void round_kernel(RowSet rows, size_t features, size_t steps, const float *centre,
                             float scale, uint4 *units, RowSize *sizes)
{
    const size_t i = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 4;
    const size_t present = i < rows.count ? features : 0;
    const float *row = rows.values + (present ? rows.rows[i] * features : 0);
    float norm = 0, lost = 0;
    for (size_t unit = threadIdx.x % 4; unit < 2 * steps; unit += 4) {
        alignas(16) __half halves[8];
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const size_t f = 8 * unit + j;
            const float value = f < present ? (row[f] - centre[f]) * scale : 0;
            const float clamped = fminf(fmaxf(value, -LARGEST_HALF), LARGEST_HALF);
            halves[j] = __float2half_rn(fabsf(value) < SMALLEST_HALF ? 0 : clamped);
            const float stored = __half2float(halves[j]);
            norm += stored * stored;
            lost += (value - stored) * (value - stored);
        }
        units[(i / TILE * 2 * steps + unit) * TILE + i % TILE] = *reinterpret_cast<uint4 *>(halves);
    }
    for (int offset = 1; offset < 4; offset *= 2) {
        norm += __shfl_xor_sync(ALL_LANES, norm, offset);
        lost += __shfl_xor_sync(ALL_LANES, lost, offset);
    }
    /* The second term covers the rounding of row - centre, the third squares that underflowed. */
    const float residual =
        sqrtf(lost) * (1 + accumulation_error(steps * STEP)) + sqrtf(norm) * 0x1p-23f + 0x1p-60f;
    if (threadIdx.x % 4 == 0)
        sizes[i] = {norm, residual};
}

/* A permutation of the numbers of `bits` bits: each step can be undone. */
__device__ uint32_t scramble(uint32_t value, int bits)
{
    const uint32_t mask = UINT32_MAX >> (32 - bits);
    for (int round = 0; round < 3; round++) {
        value = (value * 0x9e3779b1u + 0x7f4a7c15u) & mask;
        value ^= value >> (bits + 1) / 2;
    }
    return value;
}

/* Scrambles each number until it names a row. A fixed stride would beat against a file whose
 * classes take turns, and give each of the filter's lanes only some of them. */
Buffer<uint32_t> shuffle_rows(size_t rows)
{
    int bits = 1;
    while (size_t(1) << bits < rows)
        bits++;
    Buffer<uint32_t> order(rows);
    uint32_t *out = order.data();
    for_each(rows, [=] __device__(size_t i) {
        uint32_t row = scramble(uint32_t(i), bits);
        while (row >= rows)
            row = scramble(row, bits);
        out[i] = row;
    });
    return order;
}

void leave_out_repeats(Index &index, const Buffer<uint32_t> &original_buffer, size_t repeats)
{
    const size_t rows = index.rows.rows;
    const Buffer<uint32_t> flag_buffer(rows);
    uint32_t *is_repeat = flag_buffer.data();
    const uint32_t *order = index.kept.data(), *originals = original_buffer.data();
    for_each(rows, [=] __device__(size_t i) { is_repeat[i] = originals[order[i]] != order[i]; });
    index.kept = sort_by_key(is_repeat, order, rows, 1);
    index.count = rows - repeats;
    index.originals.resize(rows);
    original_buffer.copy_to(index.originals.data(), rows);
    index.original = index.originals.data();
}

/* A power of two that puts the largest value near 2^13, which leaves room for queries. */
double choose_scale(float extent)
{
    return extent > 0 ? std::ldexp(1.0, std::min(13 - std::ilogb(extent), 100)) : 1;
}

void round_index(Index &index, float extent, Buffer<Survey> &survey)
{
    Bound &bound = index.bound;
    bound.scale = choose_scale(extent);
    bound.gamma = accumulation_error(index.steps * STEP);
    bound.eta = flush_error(index.features);
    bound.epsilon = double(index.features + 8) * 0x1p-23;
    bound.underflow = double(index.features) * 0x1p-149;
    index.rounded = round_rows(index, index.columns());

    const RowSize *sizes = index.rounded.sizes.data();
    const float eta = float(bound.eta);
    float *rho = &survey.data()->rho;
    for_each(index.count, [=] __device__(size_t i) {
        if (sizes[i].residual > eta)
            raise_to(rho, (sizes[i].residual - eta) / sqrtf(sizes[i].norm));
    });
    bound.rho = survey.read().rho * (1 + bound.gamma);
}

} // namespace

Buffer<uint32_t> count_up(size_t count)
{
    Buffer<uint32_t> numbers(count);
    uint32_t *out = numbers.data();
    for_each(count, [=] __device__(size_t i) { out[i] = uint32_t(i); });
    return numbers;
}

Rounded round_rows(const Index &index, RowSet rows)
{
    const size_t padded = round_up(rows.count, BLOCK_ROWS);
    Rounded rounded{Buffer<uint4>(padded * 2 * index.steps), Buffer<RowSize>(padded)};
    launch(round_kernel, padded * 4 / 256, 256, 0, rows, index.features, index.steps,
           index.centre.data(), float(index.bound.scale), rounded.units.data(),
           rounded.sizes.data());
    return rounded;
}

void build_index(Index &index, bool distinct)
{
    const size_t rows = index.rows.rows, features = index.rows.features;
    index.features = features;
    index.steps = divide_up(features, STEP);
    index.count = rows;
    phase("check");
    index.values = Buffer<float>(index.rows.values, rows * features);
    index.magnitude = find_magnitude(index.values.data(), rows * features);
    fb_error refusal;
    if (fb_check_magnitude(index.metric, index.rows, nullptr, index.magnitude, &refusal) != FB_OK)
        throw refusal;
    phase("index");
    index.kept = shuffle_rows(rows);

    Buffer<Survey> survey(1);
    survey.fill_bytes(0);
    Buffer<uint32_t> originals;
    if (distinct)
        originals = find_originals(index.values.data(), rows, features, &survey.data()->repeats);
    if (index.kernel != Kernel::EXACT) {
        index.centre = Buffer<float>(features);
        const RowSet sample = {index.values.data(), index.kept.data(),
                               std::min(rows, CENTRE_SAMPLE)};
        launch(find_centre, features, 32, 0, sample, features, index.centre.data());
        launch(find_extent, divide_up(rows * 8, 256), 256, 0, index.values.data(), rows, features,
               index.centre.data(), &survey.data()->extent);
    }
    const Survey found = survey.read();
    if (found.repeats > 0)
        leave_out_repeats(index, originals, found.repeats);
    if (index.kernel != Kernel::EXACT)
        round_index(index, found.extent, survey);
}

void rank_costs(Costs &costs, size_t rows)
{
    phase("index");
    costs.values = Buffer<float>(costs.costs, rows);
    costs.ranked_rows = sort_by_key(reinterpret_cast<const uint32_t *>(costs.values.data()),
                                    count_up(rows).data(), rows, 31);
    costs.ranks = Buffer<uint32_t>(rows);
    const uint32_t *ranked_rows = costs.ranked_rows.data();
    uint32_t *ranks = costs.ranks.data();
    for_each(rows, [=] __device__(size_t rank) { ranks[ranked_rows[rank]] = uint32_t(rank); });
}

float find_magnitude(const float *values, size_t count)
{
    constexpr size_t EACH = 16;
    Buffer<float> largest(1);
    largest.fill_bytes(0);
    unsigned *bits = reinterpret_cast<unsigned *>(largest.data());
    const size_t threads = divide_up(count, EACH);
    for_each(threads, [=] __device__(size_t thread) {
        unsigned own = 0;
#pragma unroll
        for (size_t i = 0; i < EACH; i++)
            own =
                max(own, __float_as_uint(values[min(thread + i * threads, count - 1)]) & INT32_MAX);
        if (own > *static_cast<volatile unsigned *>(bits))
            atomicMax(bits, own);
    });
    return largest.read();
}

} // namespace fb
