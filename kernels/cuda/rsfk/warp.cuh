/* RSFK's kernels give each piece of work to one warp, and never synchronise a block. */
#pragma once

#include "cuda/runtime/runtime.cuh"

namespace fb::rsfk
{

constexpr unsigned LANES = 32;
constexpr unsigned BLOCK_WARPS = 4;
constexpr unsigned BLOCK_THREADS = BLOCK_WARPS * LANES;

template <typename... Parameters, typename... Arguments>
void launch_warps(void (*kernel)(Parameters...), size_t warps, Arguments... arguments)
{
    launch(kernel, divide_up(warps, BLOCK_WARPS), BLOCK_THREADS, 0, arguments...);
}

__device__ inline unsigned lane_id()
{
    return threadIdx.x % LANES;
}

__device__ inline unsigned warp_in_block()
{
    return threadIdx.x / LANES;
}

__device__ inline size_t warp_id()
{
    return size_t(blockIdx.x) * BLOCK_WARPS + warp_in_block();
}

template <typename T>
__device__ inline T from_lane(T value, unsigned lane)
{
    return __shfl_sync(ALL_LANES, value, lane);
}

__device__ inline unsigned lanes_where(bool condition)
{
    return __ballot_sync(ALL_LANES, condition);
}

__device__ inline unsigned first_lane(unsigned lanes)
{
    return __ffs(lanes) - 1;
}

/* How many of `lanes` come before `lane`. */
__device__ inline unsigned rank_among(unsigned lanes, unsigned lane)
{
    return __popc(lanes & ((1u << lane) - 1));
}

__device__ inline uint32_t sum_through_lane(uint32_t value)
{
    for (unsigned step = 1; step < LANES; step *= 2) {
        const uint32_t before = __shfl_up_sync(ALL_LANES, value, step);
        value += lane_id() >= step ? before : 0;
    }
    return value;
}

/* Random choices are hashes of the seed and of what is being chosen, so they do not depend on the
 * order in which warps run. The mixer is SplitMix64's. */
__host__ __device__ inline uint64_t hash(uint64_t seed, uint64_t item)
{
    uint64_t z = seed + (item + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

__device__ inline uint32_t random_below(uint64_t seed, uint64_t item, uint32_t bound)
{
    return __umulhi(uint32_t(hash(seed, item)), bound);
}

} // namespace fb::rsfk
