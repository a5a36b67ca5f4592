/* The half-precision copy: centre, scale and round. Any centre and scale give right answers; good
 * ones tighten the bound. Both come from medians, so that no few wild values can spoil them. */
#include "cuda/index/index.cuh"

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>

namespace fb
{
namespace
{

constexpr int SAMPLE = 256;

struct Survey {
    float extent;    /* the largest |value - centre| */
    float rho, norm; /* the greatest of any row */
    float row_extents[SAMPLE];
};

/* One block a feature. The median is one of the values, so small integers stay exact. */
__global__ void find_centre(RowSet sample, size_t features, float *centre)
{
    __shared__ float values[SAMPLE];
    const uint32_t own = threadIdx.x;
    if (own < sample.count)
        values[own] = sample.values[sample.rows[own] * features + blockIdx.x];
    __syncthreads();
    uint32_t before = 0;
    for (uint32_t i = 0; own < sample.count && i < sample.count; i++)
        before += values[i] < values[own] || (values[i] == values[own] && i < own);
    if (own < sample.count && before == sample.count / 2)
        centre[blockIdx.x] = values[own];
}

/* Eight lanes a row. */
__global__ void find_extents(RowSet rows, size_t features, const float *centre, Survey *survey)
{
    const size_t i = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 8;
    float most = 0;
    for (size_t f = threadIdx.x % 8; i < rows.count && f < features; f += 8)
        most = fmaxf(most, fabsf(rows.values[rows.rows[i] * features + f] - centre[f]));
    for (int offset = 1; offset < 8; offset *= 2)
        most = fmaxf(most, __shfl_xor_sync(ALL_LANES, most, offset));
    if (threadIdx.x % 8 != 0)
        return;
    raise_to(&survey->extent, most);
    if (i < SAMPLE)
        survey->row_extents[i] = most;
}

/* Four lanes a row, so that a warp reads and writes whole 128-byte lines. */
__global__ void round_kernel(RowSet rows, size_t features, size_t steps, const float *centre,
                             float scale, uint4 *units, RowSize *sizes)
{
    const size_t i = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 4;
    const size_t present = i < rows.count ? features : 0;
    const float *row = rows.values + (present ? rows.rows[i] * features : 0);
    float norm = 0, lost = 0, excess = 0;
    for (size_t unit = threadIdx.x % 4; unit < 2 * steps; unit += 4) {
        alignas(16) __half halves[8];
#pragma unroll
        for (int j = 0; j < 8; j++) {
            const size_t f = 8 * unit + j;
            const float value = f < present ? scaled_value(row[f], centre[f], scale) : 0;
            halves[j] = __float2half_rn(fabsf(value) < SMALLEST_HALF ? 0 : value);
            const float stored = __half2float(halves[j]);
            norm += stored * stored;
            lost += (value - stored) * (value - stored);
            excess += fabsf(value) < LARGEST_HALF ? (value - stored) * (value + stored) : INFINITY;
        }
        units[(i / TILE * 2 * steps + unit) * TILE + i % TILE] = *reinterpret_cast<uint4 *>(halves);
    }
    for (int offset = 1; offset < 4; offset *= 2) {
        norm += __shfl_xor_sync(ALL_LANES, norm, offset);
        lost += __shfl_xor_sync(ALL_LANES, lost, offset);
        excess += __shfl_xor_sync(ALL_LANES, excess, offset);
    }
    /* The second term covers the rounding of row - centre, the third squares that underflowed. */
    const float residual =
        sqrtf(lost) * (1 + accumulation_error(steps * STEP)) + sqrtf(norm) * 0x1p-23f + 0x1p-60f;
    if (threadIdx.x % 4 == 0)
        sizes[i] = {norm, residual, excess};
}

/* A power of two that puts the largest value near 2^4, which leaves room for queries. But a typical
 * row's largest value stays at 4 or more, even if wilder ones must then be clamped. */
double choose_scale(Survey survey, size_t rows)
{
    if (survey.extent == 0)
        return 1;
    const size_t count = std::min<size_t>(rows, SAMPLE);
    std::nth_element(survey.row_extents, survey.row_extents + count / 2,
                     survey.row_extents + count);
    const float typical = survey.row_extents[count / 2];
    const int power = 4 - std::ilogb(survey.extent);
    return std::ldexp(
        1.0, std::min(typical > 0 ? std::max(power, 2 - std::ilogb(typical)) : power, 100));
}

} // namespace

Rounded round_rows(const Columns &columns, RowSet rows)
{
    const size_t padded = round_up(rows.count, BLOCK_ROWS);
    Rounded rounded{Buffer<uint4>(padded * 2 * columns.steps), Buffer<RowSize>(padded)};
    launch(round_kernel, padded * 4 / 256, 256, 0, rows, columns.features, columns.steps,
           columns.centre.data(), float(columns.bound.scale), rounded.units.data(),
           rounded.sizes.data());
    return rounded;
}

void round_columns(Columns &columns)
{
    const size_t features = columns.features;
    Buffer<Survey> survey(1);
    survey.fill_bytes(0);
    columns.centre = Buffer<float>(features);
    launch(find_centre, features, SAMPLE, 0, columns.columns().part(0, SAMPLE), features,
           columns.centre.data());
    launch(find_extents, divide_up(columns.count * 8, 256), 256, 0, columns.columns(), features,
           columns.centre.data(), survey.data());

    Bound &bound = columns.bound;
    bound.scale = choose_scale(survey.read(), columns.count);
    bound.gamma = accumulation_error(columns.steps * STEP);
    bound.eta = flush_error(features);
    bound.epsilon = double(features + 8) * 0x1p-23;
    bound.underflow = double(features) * 0x1p-149;
    columns.rounded = round_rows(columns, columns.columns());

    const RowSize *sizes = columns.rounded.sizes.data();
    const float eta = float(bound.eta);
    Survey *greatest = survey.data();
    for_each(columns.count, [=] __device__(size_t i) {
        raise_to(&greatest->norm, sizes[i].norm);
        if (sizes[i].residual > eta)
            raise_to(&greatest->rho, (sizes[i].residual - eta) / sqrtf(sizes[i].norm));
    });
    const Survey found = survey.read();
    const double radius = std::sqrt(found.norm * (1 + bound.gamma));
    bound.rho = found.rho * (1 + bound.gamma);
    bound.radius = radius < LARGEST_HALF ? radius : INFINITY;
}

} // namespace fb
