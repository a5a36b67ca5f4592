/* One thread measures one pair. */
#pragma once

#include "cuda/index/index.cuh"

namespace fb
{

template <int WIDTH>
struct alignas(4 * WIDTH) Floats {
    float at[WIDTH];
};

/* The Euclidean distance by its definition; only the loads are wide. */
template <int WIDTH>
__device__ float exact_distance(const float *a, const float *b, size_t features)
{
    const auto *x = reinterpret_cast<const Floats<WIDTH> *>(a);
    const auto *y = reinterpret_cast<const Floats<WIDTH> *>(b);
    float sum = 0;
#pragma unroll 8
    for (uint32_t f = 0; f < features / WIDTH; f++) {
        const Floats<WIDTH> left = x[f], right = y[f];
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            sum = fb_euclidean_add(sum, left.at[i], right.at[i]);
    }
    return sum;
}

/* Calls run(width) with the widest load that such rows allow, as a compile-time constant. */
template <typename Run>
void with_load_width(size_t features, Run run)
{
    if (features % 4 == 0)
        run(std::integral_constant<int, 4>());
    else if (features % 2 == 0)
        run(std::integral_constant<int, 2>());
    else
        run(std::integral_constant<int, 1>());
}

} // namespace fb
