/* The GPU's index: the float32 rows, and a half-precision copy for the filter or else a tree. */
#pragma once

#include "cuda/index/bound.cuh"
#include "cuda/runtime/runtime.cuh"

#include <type_traits>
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

/* Words that order as the floats do, negative ones included. */
__device__ inline uint32_t ordered_bits(float value)
{
    const uint32_t bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

__host__ __device__ inline uint32_t mix_bits(uint32_t x)
{
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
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

/* Some rows as the filter's columns. They are shuffled, so that any stretch is a fair sample. */
struct Columns {
    const float *values;
    size_t features, steps, count;
    Buffer<uint32_t> kept; /* by column, its row */
    Buffer<float> centre;
    Bound bound;
    Rounded rounded;

    RowSet columns() const
    {
        return {values, kept.data(), count};
    }
};

/* The kept rows again, sorted by their nearest pivot, with the corners of each tile. Regions that
 * serve only the index's own rows may have another order, no pivots, and a place for every row. */
struct Regions {
    Buffer<uint32_t> places;     /* by row, for the pivots: near ones have near places */
    Buffer<uint32_t> pivots;     /* by place, its row */
    Buffer<uint32_t> rows, keys; /* by column: its row, and what it is sorted by */
    Buffer<uint32_t> row_keys;   /* the keys again, by row */
    Buffer<float> low, high;
    Buffer<uint32_t> least_rows; /* by tile */
    Buffer<float> gaps;          /* [place][tile]: no column of the tile is nearer to the pivot */
};

/* A balanced binary tree over the columns. Node 1 is the root, and node i has 2 i and 2 i + 1. */
struct Tree {
    size_t leaves;          /* a power of two; the last ones may be empty */
    size_t units;           /* float4s in a point */
    Buffer<float4> points;  /* by column */
    Buffer<float4> corners; /* by node, the low and the high one */
    Buffer<uint32_t> least_rows;
};

enum class Kernel { WGMMA, MMA, EXACT };

/* The first route that a search takes (search/search.cuh). */
enum class Start { GUESSED, SURE, UNFILTERED, DIRECT, TREE, ISLANDS };

/* How a kNN graph is made (graph/graph.cuh). Each step adds a way to skip pairs. */
enum class Staging { CHOOSE, NONE, BOXES, AXES };

struct Index : fb_index, Columns {
    Kernel kernel;
    Start start;
    Staging staging;
    const fb_metric *prepares; /* the metric for which it prepares rows and queries, or NULL */
    Buffer<float> matrix;
    Buffer<uint32_t> originals; /* if any row was left out */
    std::vector<uint32_t> host_originals;
    Regions regions; /* if a sample showed that they will be needed */
    Tree tree;
};

/* By row, its cost and its rank in (cost, row) order; by rank, its row. */
struct Costs : fb_row_costs {
    Buffer<float> values;
    Buffer<uint32_t> ranks, ranked_rows;
    Buffer<uint32_t> least_ranks; /* by node of the tree */
};

/* Takes in index.rows, checks them, and lists those that are kept. */
void load_rows(Index &index, bool distinct);

/* Queries on the GPU, in the form of the index's rows. */
Buffer<float> load_queries(const Index &index, fb_matrix queries);

/* As fb_check_magnitude, for matrices in either memory. */
void check_values(const Index &index, const fb_matrix *queries, float magnitude);

/* As fb_magnitude. Waits for the GPU. */
float find_magnitude(const float *values, size_t count);

void rank_costs(Costs &costs, size_t rows);

/* Chooses a centre and a scale for the kept rows, and rounds them. */
void round_columns(Columns &columns);

Rounded round_rows(const Columns &columns, RowSet rows);

/* For each row, the lowest row with the same values; adds the number of repeats to *repeats. */
Buffer<uint32_t> find_originals(const float *values, size_t rows, size_t features,
                                uint32_t *repeats);

/* The points' rows in the order of a kd-tree over their first `dimensions` values, so that each
 * aligned run of `leaf` rows, or of twice or four times that and so on, is a node. */
Buffer<uint32_t> kd_order(RowSet points, size_t stride, size_t dimensions, size_t leaf);

/* 0, 1, 2, ... */
Buffer<uint32_t> count_up(size_t count);

/* The table of metrics, for use at compile time. */
#define FB_FORM_CASE(id, name, form, ...) metric == FB_METRIC_##id ? (form):
#define FB_TRAITS_CASE(id, name, form, add, finish, traits, ...)                                   \
    metric == FB_METRIC_##id ? (traits):

__host__ __device__ constexpr fb_form form_of(fb_metric_id metric)
{
    return FB_FORMULAS(FB_FORM_CASE) FB_AS_GIVEN;
}

__host__ __device__ constexpr bool has_traits(fb_metric_id metric, unsigned wanted)
{
    return ((FB_FORMULAS(FB_TRAITS_CASE) 0) & wanted) == wanted;
}

/* Calls run(id) with the metric as a compile-time constant, if it has all of these traits. */
template <unsigned TRAITS = 0, int ID = 0, typename Run>
void with_metric(const fb_metric *metric, Run run)
{
    if constexpr (ID < FB_METRIC_precomputed) {
        if constexpr (has_traits(fb_metric_id(ID), TRAITS)) {
            if (metric->id == ID)
                run(std::integral_constant<fb_metric_id, fb_metric_id(ID)>());
        }
        with_metric<TRAITS, ID + 1>(metric, run);
    }
}

} // namespace fb
