/* The triangle inequality, through each query's nearest pivot. It excludes tiles whose boxes are
 * too loose, as when a tile holds two clusters, or wild values in many features. */
#pragma once

#include "cuda/index/index.cuh"

namespace fb
{

/* A query's pivot, and a length that they are not further apart than. */
struct Tether {
    uint32_t place;
    float length;
};

/* Converts between true lengths and Euclidean distances in float32, rounding outwards. */
struct Lengths {
    float relative, absolute; /* the distance's own error */

    static Lengths of(size_t features)
    {
        return {float(features + 8) * 0x1p-23f, float(features) * 0x1p-149f};
    }
    __device__ float least_length(float distance) const
    {
        return __fsqrt_rd(shrink(fmaxf(__fsub_rd(distance, absolute), 0)));
    }
    __device__ float most_length(float distance) const
    {
        const float padded = __fadd_ru(distance, absolute);
        return __fsqrt_ru(__fmaf_ru(padded, relative, padded));
    }
    __device__ float least_distance(float length) const
    {
        return __fsub_rd(shrink(__fmul_rd(length, length)), absolute);
    }
    __device__ float shrink(float value) const
    {
        return __fmul_rd(value, fmaxf(__fsub_rd(1, relative), 0));
    }
};

/* As kernels read Regions::gaps. With none, there is no bound. */
struct PivotBound {
    const float *gaps;
    uint32_t tiles;
    Lengths lengths;

    /* No column of the tile is nearer to the query. */
    __device__ float floor(Tether tether, uint32_t tile) const
    {
        const float gap = gaps[size_t(tether.place) * tiles + tile];
        return lengths.least_distance(fmaxf(__fsub_rd(gap, tether.length), 0));
    }
};

/* Regions::gaps, from the other parts. */
Buffer<float> measure_gaps(const Index &index, const Regions &regions);

PivotBound pivot_bound(const Index &index, const Regions &regions);

/* Ties each query to the pivot whose place is its key without the last `shift` bits. */
Buffer<Tether> tether(const Index &index, const Regions &regions, RowSet queries,
                      const uint32_t *keys, int shift);

} // namespace fb
