/* Which tiles each block of rows meets in each stage of an ordered graph: first those of the blocks
 * with the nearest centroids, then four times as many, and so on. */
#pragma once

#include "cuda/graph/axes.cuh"

namespace fb
{

/* A bit for each [block][tile], as FilterJob reads them. */
struct TileSet {
    size_t words; /* for each block */
    Buffer<uint32_t> bits;

    /* Empty. */
    explicit TileSet(size_t rows);

    /* The pairs in the tiles of every `one_in`-th block. Waits for the GPU. */
    double pairs(size_t one_in = 1) const;
};

struct Stages {
    size_t rows, blocks, count;
    size_t dimensions;
    Buffer<float> centroids;  /* [dimension][block] */
    Buffer<float> low, high;  /* [dimension][tile] */
    Buffer<float> thresholds; /* [stage][block]: the squared distance to its furthest block */

    /* The blocks that each one has met by the end of a stage, or more. */
    size_t first_blocks;
    size_t blocks_met(size_t stage) const
    {
        return first_blocks << 2 * stage;
    }
};

Stages plan_stages(const Axes &axes, const Buffer<uint32_t> &order, size_t first_blocks);

/* The tiles that each block chose for the first stage. */
TileSet seed_tiles(const Stages &stages);

/* The tiles of those stages, each pair of blocks once, less the tiles whose box is out of every
 * row's reach. `reaches` has one for each row, which is negative if it needs nothing. */
TileSet stage_tiles(const Stages &stages, size_t first, size_t end, const float *reaches);

/* By tile, the greatest of its rows' values. */
Buffer<float> tile_maxima(const float *values, size_t rows);

} // namespace fb
