/* What a search asks, in the form that the filter and both exact kernels share. */
#pragma once

#include "cuda/index/index.cuh"

namespace fb
{

enum class Kind { NEAREST, OUTSIDE, CHEAPEST };

/* All arrays are on the GPU, and indexed by row number. */
struct Question {
    Kind kind;
    uint32_t k;
    bool own_rows;              /* the queries are indexed rows, and none may answer itself */
    const uint32_t *components; /* OUTSIDE */
    const float *costs;         /* CHEAPEST; its keys hold ranks in place of rows */
    const uint32_t *ranks;
    Key *answers;                  /* k for each query row */
    const float *bounds = nullptr; /* OUTSIDE, by component: no further answer is needed */

    /* How good an answer `row` is for `query`, at this exact distance. */
    __device__ Key key(uint32_t query, uint32_t row, float distance) const
    {
        if (kind == Kind::CHEAPEST)
            return make_key(fmaxf(distance, costs[row]), ranks[row]);
        const bool barred =
            kind == Kind::OUTSIDE ? components[query] == components[row] : own_rows && query == row;
        return barred ? NO_KEY : make_key(distance, row);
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

} // namespace fb
