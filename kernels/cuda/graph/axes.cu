#include "cuda/graph/axes.cuh"

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>

namespace fb
{
namespace
{

constexpr size_t SAMPLE = 4096;
constexpr int ITERATIONS = 4;
constexpr int SIDE = 64, DEPTH = 16;

/* With these, a half norm is under 2^28, and so two half-precision numbers times the weight. */
constexpr float LARGEST_COORDINATE = 2048, NORM_WEIGHT = 8192;

/* out[i][j] = the sum over k of left(i, k) right[j][k], 4 x 4 of them to a thread. */
template <typename Left>
__global__ void __launch_bounds__(256) multiply_kernel(size_t rows, size_t columns, size_t depth,
                                                       Left left, const float *right, float *out)
{
    __shared__ alignas(16) float a[DEPTH][SIDE + 4], b[DEPTH][SIDE + 4];
    const size_t first_row = size_t(blockIdx.x) * SIDE, first_column = size_t(blockIdx.y) * SIDE;
    const uint32_t low = threadIdx.x % 16, high = threadIdx.x / 16;
    float sums[4][4] = {};
    for (size_t first = 0; first < depth; first += DEPTH) {
        const size_t k = first + low;
        __syncthreads();
#pragma unroll
        for (uint32_t i = high; i < SIDE; i += 16) {
            a[low][i] = k < depth && first_row + i < rows ? left(first_row + i, k) : 0;
            b[low][i] =
                k < depth && first_column + i < columns ? right[(first_column + i) * depth + k] : 0;
        }
        __syncthreads();
#pragma unroll
        for (int step = 0; step < DEPTH * 16; step++) {
            const int f = step / 16, i = step / 4 % 4, j = step % 4;
            sums[i][j] = fmaf(a[f][4 * high + i], b[f][4 * low + j], sums[i][j]);
        }
    }
#pragma unroll
    for (int step = 0; step < 16; step++) {
        const size_t i = first_row + 4 * high + step / 4, j = first_column + 4 * low + step % 4;
        if (i < rows && j < columns)
            out[i * columns + j] = sums[step / 4][step % 4];
    }
}

template <typename Left>
Buffer<float> multiply(size_t rows, size_t depth, Left left, const Buffer<float> &right)
{
    const size_t columns = right.size() / depth;
    Buffer<float> product(rows * columns);
    launch(multiply_kernel<Left>, dim3(divide_up(rows, SIDE), divide_up(columns, SIDE)), 256, 0,
           rows, columns, depth, left, right.data(), product.data());
    return product;
}

struct Stored {
    const float *values;
    size_t depth;

    __device__ float operator()(size_t i, size_t k) const
    {
        return values[i * depth + k];
    }
};

/* The scaled rows v, by column. */
struct Scaled {
    RowSet rows;
    size_t features;
    const float *centre;
    float scale;

    explicit Scaled(const Columns &columns)
        : rows(columns.columns()), features(columns.features), centre(columns.centre.data()),
          scale(float(columns.bound.scale))
    {
    }

    __device__ float operator()(size_t column, size_t f) const
    {
        return scaled_value(rows.values[rows.rows[column] * features + f], centre[f], scale);
    }
};

__device__ float warp_dot(const float *a, const float *b, size_t length)
{
    float sum = 0;
#pragma unroll 4
    for (size_t f = threadIdx.x % 32; f < length; f += 32)
        sum = fmaf(a[f], b[f], sum);
    return warp_sum(sum);
}

/* Modified Gram-Schmidt in one block, a warp to a vector. */
__global__ void __launch_bounds__(1024) orthonormalise(float *vectors, size_t count, size_t length)
{
    const uint32_t lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    for (size_t done = 0; done < count; done++) {
        float *unit = vectors + done * length;
        if (warp == 0) {
            const float squared = warp_dot(unit, unit, length);
            for (size_t f = lane; f < length; f += 32)
                unit[f] = squared > 0x1p-100f ? unit[f] / sqrtf(squared) : 0;
        }
        __syncthreads();
        for (size_t later = done + 1 + warp; later < count; later += 32) {
            float *vector = vectors + later * length;
            const float along = warp_dot(unit, vector, length);
            for (size_t f = lane; f < length; f += 32)
                vector[f] -= along * unit[f];
        }
        __syncwarp();
    }
}

/* Orthogonal iteration, from a fixed random start. */
Buffer<float> find_axes(const Buffer<float> &covariance, size_t features, size_t count)
{
    Buffer<float> axes(count * features);
    float *start = axes.data();
    for_each(axes.size(), [=] __device__(size_t i) {
        start[i] = float(int32_t(mix_bits(uint32_t(i) + 1))) * 0x1p-31f;
    });
    for (int iteration = 0; iteration <= ITERATIONS; iteration++) {
        if (iteration < ITERATIONS)
            axes = multiply(count, features, Stored{axes.data(), features}, covariance);
        launch(orthonormalise, 1, 1024, 0, axes.data(), count, features);
    }
    return axes;
}

/* By Gershgorin's theorem on P P^T, in double precision. */
float measure_stretch(const Buffer<float> &axes, size_t features, size_t count)
{
    const Buffer<double> product_buffer(count * count);
    const float *p = axes.data();
    double *products = product_buffer.data();
    for_each(count * count, [=] __device__(size_t i) {
        double sum = 0;
        for (size_t f = 0; f < features; f++)
            sum += double(p[i / count * features + f]) * p[i % count * features + f];
        products[i] = fabs(sum);
    });
    Buffer<float> widest(1);
    widest.fill_bytes(0);
    float *most = widest.data();
    for_each(count, [=] __device__(size_t i) {
        double sum = 0;
        for (size_t j = 0; j < count; j++)
            sum += products[i * count + j];
        raise_to(most, float(sqrt(sum)));
    });
    return widest.read() * (1 + 0x1p-16f);
}

} // namespace

Buffer<float> find_covariance(const Columns &columns)
{
    const size_t count = std::min(columns.count, SAMPLE);
    const Buffer<float> sample(columns.features * count);
    const Scaled scaled(columns);
    float *by_feature = sample.data();
    /* A warp a feature. */
    for_each(32 * columns.features, [=] __device__(size_t thread) {
        const size_t f = thread / 32;
        float sum = 0;
#pragma unroll 8
        for (size_t i = thread % 32; i < count; i += 32)
            sum += by_feature[f * count + i] = scaled(i, f);
        const float mean = warp_sum(sum) / float(count);
        for (size_t i = thread % 32; i < count; i += 32)
            by_feature[f * count + i] = (by_feature[f * count + i] - mean) / sqrtf(float(count));
    });
    return multiply(columns.features, count, Stored{by_feature, count}, sample);
}

double effective_features(const Buffer<float> &covariance, size_t features)
{
    std::vector<float> entries(covariance.size());
    covariance.copy_to(entries.data(), entries.size());
    double trace = 0, squares = 0;
    for (size_t f = 0; f < features; f++)
        trace += entries[f * (features + 1)];
    for (const float entry : entries)
        squares += double(entry) * entry;
    return squares > 0 ? trace * trace / squares : 0;
}

Axes project(const Columns &columns, const Buffer<float> &covariance, size_t count)
{
    const size_t features = columns.features;
    const Buffer<float> axes = find_axes(covariance, features, count);
    const float stretch = measure_stretch(axes, features, count);
    const float error = stretch * float(features + 4) * 0x1p-23f * std::sqrt(float(count));
    return {count, multiply(columns.count, features, Scaled(columns), axes), {stretch, error}};
}

Folded fold(const Axes &axes, size_t features, const Buffer<uint32_t> &order, size_t steps)
{
    const size_t count = order.size(), padded = round_up(count, BLOCK_ROWS), stride = axes.count;
    const size_t used = std::min(steps * STEP - NORM_FEATURES, axes.count);
    Folded folded = {steps, Buffer<uint4>(padded * 2 * steps), Buffer<uint4>(padded * 2 * steps),
                     std::ldexp(1.0f, 3 - bits_for(features) / 2)};
    const float scale = folded.scale, *coordinates = axes.coordinates.data();
    const uint32_t *columns = order.data();
    uint4 *row_units = folded.rows.data(), *column_units = folded.columns.data();
    for_each(padded, [=] __device__(size_t i) {
        float norm = 0;
        for (size_t unit = 0; unit < 2 * steps; unit++) {
            alignas(16) __half halves[8];
#pragma unroll
            for (int j = 0; j < 8; j++) {
                const size_t f = 8 * unit + j;
                const float value =
                    i < count && f < used ? coordinates[columns[i] * stride + f] * scale : 0;
                const float clamped = fminf(fmaxf(value, -LARGEST_COORDINATE), LARGEST_COORDINATE);
                halves[j] = __float2half_rn(fabsf(value) < SMALLEST_HALF ? 0 : clamped);
                norm += __half2float(halves[j]) * __half2float(halves[j]);
            }
            const size_t at = (i / TILE * 2 * steps + unit) * TILE + i % TILE;
            if (unit + 1 == 2 * steps) {
                /* The half norm in two pieces, both rounded down, meets the other row's weights. */
                float left = 0.5f * (1 - 3 * accumulation_error(steps * STEP)) * norm / NORM_WEIGHT;
#pragma unroll
                for (int j = 4; j < 6; j++) {
                    halves[j] = __float2half_rd(left < SMALLEST_HALF ? 0 : left);
                    halves[j + 2] = __float2half_rn(-NORM_WEIGHT);
                    left -= __half2float(halves[j]);
                }
            }
            uint4 packed = row_units[at] = *reinterpret_cast<uint4 *>(halves);
            if (unit + 1 == 2 * steps)
                packed = {packed.x, packed.y, packed.w, packed.z};
            column_units[at] = packed;
        }
    });
    return folded;
}

} // namespace fb
