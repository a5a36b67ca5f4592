/* What a search asks, in the form that the filter and both exact kernels share. */
#pragma once

#include "cuda/index/index.cuh"

namespace fb
{

/* All arrays are on the GPU. The k nearest rows need none of the optional ones. */
struct Question {
    uint32_t k;
    bool own_rows; /* the queries are indexed rows: none answers itself, and its own cost counts */
    Key *answers;  /* k for each query row */

    /* Optional, together: by row its group, and by query the group that may not answer it. */
    const uint32_t *groups = nullptr, *barred = nullptr;
    float *bounds = nullptr; /* optional, by barred group: no further answer is needed */

    const float *costs = nullptr;    /* optional, by row: no distance counts as less */
    const uint32_t *ranks = nullptr; /* optional, by row: what keys hold in place of it */

    __device__ float own_cost(uint32_t query) const
    {
        return costs && own_rows ? costs[query] : 0;
    }

    /* How good an answer `row` is for `query`, at this exact distance. */
    __device__ Key key(uint32_t query, uint32_t row, float distance) const
    {
        if (groups ? groups[row] == barred[query] : own_rows && query == row)
            return NO_KEY;
        if (costs)
            distance = fmaxf(distance, fmaxf(costs[row], own_cost(query)));
        return make_key(distance, ranks ? ranks[row] : row);
    }

    /* Whether a query meets itself among the columns, and so needs one candidate more. */
    __host__ __device__ bool meets_itself() const
    {
        return own_rows && !groups;
    }
};

/* Rows on the GPU that kernels append to. */
struct RowList {
    struct Target {
        uint32_t *rows, *count;

        __device__ void add(uint32_t row) const
        {
            rows[atomicAdd(count, 1)] = row;
        }
    };

    Buffer<uint32_t> rows, count;

    explicit RowList(size_t most) : rows(most), count(1)
    {
        count.fill_bytes(0);
    }
    Target target() const
    {
        return {rows.data(), count.data()};
    }
    RowSet read(const float *values) const
    {
        return {values, rows.data(), count.read()};
    }
};

/* One warp writes the least `wanted` of `count` keys in order, and pads with NO_KEY. Each key
 * finds its place by counting the smaller ones: lists are short, and need no scratch memory. */
__device__ inline void write_least(const Key *keys, uint32_t count, Key *list, uint32_t wanted)
{
    const uint32_t lane = threadIdx.x % 32;
    for (uint32_t i = lane; i < wanted; i += 32)
        list[i] = NO_KEY;
    __syncwarp();
    for (uint32_t i = lane; i < count; i += 32) {
        const Key key = keys[i];
        uint32_t place = key == NO_KEY ? wanted : 0;
        for (uint32_t j = 0; j < count && place < wanted; j += 8) {
#pragma unroll
            for (uint32_t next = j; next < j + 8; next++)
                place += next < count && keys[next] < key;
        }
        if (place < wanted)
            list[place] = key;
    }
    __syncwarp();
}

/* Inserts each lane's key into the list that the warp holds in `held`, least in lane 0. */
__device__ inline void insert(Key &held, Key key, uint32_t wanted)
{
    const int lane = threadIdx.x % 32;
    for (uint32_t lanes = __ballot_sync(ALL_LANES, key < __shfl_sync(ALL_LANES, held, wanted - 1));
         lanes; lanes &= lanes - 1) {
        const Key entering = __shfl_sync(ALL_LANES, key, __ffs(lanes) - 1);
        const Key before = __shfl_up_sync(ALL_LANES, held, 1);
        if (entering < held)
            held = lane > 0 && entering < before ? before : entering;
    }
}

} // namespace fb
