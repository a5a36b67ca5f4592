/* The distances of 64 queries to 128 columns, by a metric's own formula. A warp has 8 queries and a
 * lane 4 columns, so three loads from shared memory feed 32 terms. */
#pragma once

#include "cuda/index/index.cuh"

namespace fb
{

constexpr int WARP_QUERIES = 8, WARPS = 8, QUERIES = WARP_QUERIES * WARPS, THREADS = 32 * WARPS;
constexpr int DEPTH = 16; /* features in shared memory at a time */

/* A thread's part of the next chunk, which is fetched while this one is measured: four features of
 * one query and of two columns. What does not exist is zero, and adds nothing. */
template <fb_metric_id METRIC>
struct Fetch {
    static constexpr int PLANES = form_of(METRIC) == FB_WITH_SHARES ? 2 : 1;
    using Chunk = float[PLANES][DEPTH][QUERIES + TILE + 4];

    const float *rows[3];
    float values[PLANES][3][4];

    __device__ __forceinline__ void load(uint32_t first, uint32_t terms)
    {
#pragma unroll
        for (int i = 0; i < PLANES * 12; i++) {
            const uint32_t f = first + threadIdx.x % 4 * 4 + i % 4;
            values[i / 12][i / 4 % 3][i % 4] =
                f < terms ? __ldg(rows[i / 4 % 3] + i / 12 * terms + f) : 0;
        }
    }

    __device__ __forceinline__ void store(Chunk &chunk) const
    {
#pragma unroll
        for (int i = 0; i < PLANES * 12; i++)
            chunk[i / 12][threadIdx.x % 4 * 4 + i % 4][i / 4 % 3 * QUERIES + threadIdx.x / 4] =
                values[i / 12][i / 4 % 3][i % 4];
    }

    static __device__ __forceinline__ fb_term term(const Chunk &chunk, int f, uint32_t place)
    {
        return {chunk[0][f][place], PLANES > 1 ? chunk[PLANES - 1][f][place] : 0};
    }
};

/* Rows past the end repeat the last one. */
__device__ __forceinline__ const float *row_at(RowSet rows, size_t place, size_t width)
{
    return rows.values + rows.rows[min(place, rows.count - 1)] * width;
}

template <fb_metric_id METRIC>
__device__ __forceinline__ void add_feature(const typename Fetch<METRIC>::Chunk &chunk, int f,
                                            float (&sums)[WARP_QUERIES][4])
{
    /* Divisions are dear, so the terms for a query's zero are worked out once for all 8. */
    constexpr bool SHARES_ZEROS = has_traits(METRIC, FB_DIVIDES) && form_of(METRIC) != FB_WITH_SUM;
    fb_term queries[WARP_QUERIES], columns[4];
    float with_zero[4] = {};
    bool any_zero = false;
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        queries[q] = Fetch<METRIC>::term(chunk, f, threadIdx.x / 32 * WARP_QUERIES + q);
        any_zero |= queries[q].value == 0;
    }
#pragma unroll
    for (int c = 0; c < 4; c++) {
        columns[c] = Fetch<METRIC>::term(chunk, f, QUERIES + threadIdx.x % 32 * 4 + c);
        if (SHARES_ZEROS && any_zero)
            with_zero[c] = fb_add(METRIC, 0, {0, 0}, columns[c]);
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
        if (SHARES_ZEROS && queries[q].value == 0) {
#pragma unroll
            for (int c = 0; c < 4; c++)
                sums[q][c] += with_zero[c];
        } else {
#pragma unroll
            for (int c = 0; c < 4; c++)
                sums[q][c] = fb_add(METRIC, sums[q][c], queries[q], columns[c]);
        }
    }
}

/* For a whole thread block. `sums` start as zeros. A warp that is not `wanting` only helps to load.
 */
template <fb_metric_id METRIC>
__device__ __forceinline__ void measure_tile(RowSet queries, size_t first_query, RowSet columns,
                                             size_t first_column, size_t width, bool wanting,
                                             float (&sums)[WARP_QUERIES][4])
{
    constexpr fb_form FORM = form_of(METRIC);
    constexpr int UNROLLED = has_traits(METRIC, FB_DIVIDES) && FORM != FB_WITH_SUM ? 1 : 4;
    __shared__ alignas(16) typename Fetch<METRIC>::Chunk chunk;
    const uint32_t terms = uint32_t(fb_term_count(FORM, width));
    Fetch<METRIC> next;
    next.rows[0] = row_at(queries, first_query + threadIdx.x / 4, width);
    next.rows[1] = row_at(columns, first_column + threadIdx.x / 4, width);
    next.rows[2] = row_at(columns, first_column + QUERIES + threadIdx.x / 4, width);
    next.load(0, terms);
    for (uint32_t first = 0; first < terms; first += DEPTH) {
        __syncthreads();
        next.store(chunk);
        __syncthreads();
        next.load(first + DEPTH, terms);
        if (!wanting)
            continue;
#pragma unroll UNROLLED
        for (int f = 0; f < DEPTH; f++)
            add_feature<METRIC>(chunk, f, sums);
    }
#pragma unroll
    for (int q = 0; q < WARP_QUERIES; q++) {
#pragma unroll
        for (int c = 0; c < 4; c++) {
            float tails[2] = {};
            if (fb_has_tail(FORM)) {
                tails[0] = row_at(queries, first_query + threadIdx.x / 32 * WARP_QUERIES + q,
                                  width)[terms];
                tails[1] = row_at(columns, first_column + threadIdx.x % 32 * 4 + c, width)[terms];
            }
            sums[q][c] = fb_finish(METRIC, sums[q][c], tails[0], tails[1]);
        }
    }
}

} // namespace fb
