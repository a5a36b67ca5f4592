/* The two ways in which a warp compares rows, each in two precisions.
 *
 *   tile_distances   16 owners (lane i < 16 names one) by 32 candidates (each lane names one)
 *   line_distances   one owner by 32 candidates; each lane gets its own candidate's distance
 *
 * Within one precision both give a pair the same bits. Every lane must name a real row. */
#pragma once

#include "cuda/rsfk/warp.cuh"

namespace fb::rsfk
{

constexpr unsigned TILE_OWNERS = 16;

/* One row of a tile in shared memory, padded so that a column can be read without conflicts. */
using TileRow = float[LANES + 1];

/* The rows as given. Distances are the exact ones. */
struct FloatRows {
    const float *values;
    size_t features;

    __device__ const float *row(uint32_t number) const
    {
        return values + number * features;
    }
};

/* Centred, scaled, rounded to half precision and padded with zeros to whole steps. The distance is
 * |x|^2 + |y|^2 - 2 x.y, with the products on the tensor cores. */
struct HalfRows {
    static constexpr unsigned STEP_FEATURES = 32;
    static constexpr unsigned STEP_WORDS = 4;

    const uint4 *values;
    const float *norms;
    size_t words; /* per row */

    /* Four lanes share a row, and each reads eight features per step. That is not the order in
     * which the instruction numbers them, but a dot product only needs both sides to agree. */
    __device__ const uint4 *part(uint32_t number) const
    {
        return values + number * words + lane_id() % STEP_WORDS;
    }
};

__device__ inline float square(float value)
{
    return __fmul_rn(value, value);
}

__device__ inline float add_square(float sum, float a, float b)
{
    return __fadd_rn(sum, square(a - b));
}

__device__ inline float add_squares(float sum, float4 a, float4 b)
{
    sum = add_square(add_square(sum, a.x, b.x), a.y, b.y);
    return add_square(add_square(sum, a.z, b.z), a.w, b.w);
}

__device__ inline float line_distances(FloatRows owners, uint32_t owner, FloatRows base,
                                       uint32_t candidate)
{
    const float *a = owners.row(owner), *b = base.row(candidate);
    float sum = 0;
    if (base.features % 4 == 0) {
#pragma unroll 4
        for (size_t f = 0; f < base.features; f += 4)
            sum = add_squares(sum, __ldg(reinterpret_cast<const float4 *>(a + f)),
                              __ldg(reinterpret_cast<const float4 *>(b + f)));
    } else {
        for (size_t f = 0; f < base.features; f++)
            sum = add_square(sum, __ldg(a + f), __ldg(b + f));
    }
    return sum;
}

__device__ inline void tile_distances(FloatRows owners, uint32_t owner, FloatRows base,
                                      uint32_t candidate, TileRow *tile)
{
    const float *a[TILE_OWNERS], *b = base.row(candidate);
    float sums[TILE_OWNERS] = {};
#pragma unroll
    for (unsigned i = 0; i < TILE_OWNERS; i++)
        a[i] = owners.row(from_lane(owner, i));
    for (size_t f = 0; f < base.features; f++) {
        const float value = __ldg(b + f);
#pragma unroll
        for (unsigned i = 0; i < TILE_OWNERS; i++)
            sums[i] = add_square(sums[i], __ldg(a[i] + f), value);
    }
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < TILE_OWNERS; i++)
        tile[i][lane_id()] = sums[i];
    __syncwarp();
}

/* 16 x 8 dot products over eight features. With g = lane / 4 and t = lane % 4, a lane supplies
 * owners g and g + 8 and candidate g, and sums owners (g, g + 8) by candidates (2t, 2t + 1). */
__device__ inline void multiply_add(float (&sums)[4], uint32_t upper, uint32_t lower,
                                    uint32_t candidate)
{
#if __CUDA_ARCH__ >= 750
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper), "r"(lower), "r"(candidate));
#else
    __trap(); /* older cards are always given FloatRows */
#endif
}

/* Operands go from global memory straight to registers; the warps of a block share them in L1. */
__device__ inline void dot_products(const uint4 *upper, const uint4 *lower,
                                    const uint4 *const (&candidates)[4], size_t words,
                                    float (&sums)[4][4])
{
#pragma unroll 2
    for (size_t word = 0; word < words; word += HalfRows::STEP_WORDS) {
        const uint4 a = __ldg(upper + word), b = __ldg(lower + word);
#pragma unroll
        for (unsigned j = 0; j < 4; j++) {
            const uint4 c = __ldg(candidates[j] + word);
            multiply_add(sums[j], a.x, b.x, c.x);
            multiply_add(sums[j], a.y, b.y, c.y);
            multiply_add(sums[j], a.z, b.z, c.z);
            multiply_add(sums[j], a.w, b.w, c.w);
        }
    }
}

__device__ inline float distance_from(float dot, float norm, float other_norm)
{
    return fmaxf(fmaf(-2.0f, dot, norm + other_norm), 0.0f);
}

__device__ inline void tile_distances(HalfRows owners, uint32_t owner, HalfRows base,
                                      uint32_t candidate, TileRow *tile)
{
    const unsigned g = lane_id() / 4, t = lane_id() % 4;
    const uint32_t upper = from_lane(owner, g), lower = from_lane(owner, g + 8);
    const float upper_norm = owners.norms[upper], lower_norm = owners.norms[lower];
    const float candidate_norm = base.norms[candidate];
    const uint4 *candidates[4];
#pragma unroll
    for (unsigned j = 0; j < 4; j++)
        candidates[j] = base.part(from_lane(candidate, 8 * j + g));
    float sums[4][4] = {};
    dot_products(owners.part(upper), owners.part(lower), candidates, base.words, sums);
    __syncwarp();
#pragma unroll
    for (unsigned j = 0; j < 4; j++) {
#pragma unroll
        for (unsigned i = 0; i < 2; i++) {
            const unsigned column = 8 * j + 2 * t + i;
            const float norm = from_lane(candidate_norm, column);
            tile[g][column] = distance_from(sums[j][i], upper_norm, norm);
            tile[g + 8][column] = distance_from(sums[j][2 + i], lower_norm, norm);
        }
    }
    __syncwarp();
}

/* All 16 owners are the same row. The candidates are dealt out so that lane (g, t) finds its own
 * in sums[g / 2][g % 2]. */
__device__ inline float line_distances(HalfRows owners, uint32_t owner, HalfRows base,
                                       uint32_t candidate)
{
    const unsigned g = lane_id() / 4;
    const float norm = owners.norms[owner], candidate_norm = base.norms[candidate];
    const uint4 *candidates[4];
#pragma unroll
    for (unsigned j = 0; j < 4; j++)
        candidates[j] = base.part(from_lane(candidate, 4 * (2 * j + g % 2) + g / 2));
    float sums[4][4] = {};
    const uint4 *row = owners.part(owner);
    dot_products(row, row, candidates, base.words, sums);
    float dot = 0;
#pragma unroll
    for (unsigned i = 0; i < 8; i++)
        dot = i == g ? sums[i / 2][i % 2] : dot;
    return distance_from(dot, norm, candidate_norm);
}

} // namespace fb::rsfk
