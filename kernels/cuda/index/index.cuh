/* The GPU's index: the float32 rows, and a half-precision copy for the filter. */
#pragma once

#include "cuda/index/bound.cuh"
#include "cuda/runtime/runtime.cuh"

#include <vector>

namespace fb
{

/* A neighbour as one ordered word: distance bits, then row. In memory it is an fb_neighbor. */
using Key = unsigned long long;
constexpr Key NO_KEY = 0x7f800000ffffffffull;

__device__ inline Key make_key(float distance, uint32_t row)
{
    return Key(__float_as_uint(distance)) << 32 | row;
}

__device__ inline float key_distance(Key key)
{
    return __uint_as_float(uint32_t(key >> 32));
}

__device__ inline uint32_t key_row(Key key)
{
    return uint32_t(key);
}

constexpr int TILE = 128;       /* rows in a tile */
constexpr int BLOCK_ROWS = 256; /* query rows of one thread block */
constexpr int STEP = 16;        /* features in one matrix instruction */

/* Some rows of a float32 matrix on the GPU. */
struct RowSet {
    const float *values;
    const uint32_t *rows;
    size_t count;

    RowSet part(size_t first, size_t most) const
    {
        return {values, rows + first, most < count - first ? most : count - first};
    }
};

/* A RowSet in half precision, padded with zeros to whole blocks and steps. A unit is 8 features
 * of one row, and the order is [tile][unit][row]: so any range of features of a tile is one piece
 * of memory, made of the 8 x 8 matrices that both wgmma and ldmatrix read without bank conflicts.
 */
struct Rounded {
    Buffer<uint4> units;
    Buffer<RowSize> sizes;
};

enum class Kernel { WGMMA, MMA, EXACT };

/* The first route that a search takes (search.cuh). */
enum class Start { GUESSED, SURE, UNFILTERED };

struct Index : fb_index {
    Kernel kernel;
    Start start;
    size_t features, steps;
    Buffer<float> values;

    /* The rows that were kept, shuffled, so that any stretch of them is a fair sample. A row's
     * place in this list is its column. */
    Buffer<uint32_t> kept;
    size_t count;
    std::vector<uint32_t> originals;

    Buffer<float> centre;
    Bound bound;
    Rounded rounded;

    RowSet columns() const
    {
        return {values.data(), kept.data(), count};
    }
};

/* By row, its cost and its rank in (cost, row) order; by rank, its row. */
struct Costs : fb_row_costs {
    Buffer<float> values;
    Buffer<uint32_t> ranks, ranked_rows;
};

/* Uploads index.rows, checks them, and builds the rest. */
void build_index(Index &index, bool distinct);

void rank_costs(Costs &costs, size_t rows);

/* As fb_magnitude. Waits for the GPU. */
float find_magnitude(const float *values, size_t count);

Rounded round_rows(const Index &index, RowSet rows);

/* For each row, the lowest row with the same values; adds the number of repeats to *repeats. */
Buffer<uint32_t> find_originals(const float *values, size_t rows, size_t features,
                                uint32_t *repeats);

/* 0, 1, 2, ... */
Buffer<uint32_t> count_up(size_t count);

} // namespace fb
