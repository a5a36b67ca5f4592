/* The filter: scores of query rows against the index's columns, as a tensor-core product whose
 * tiles never leave the registers. bound.cuh says what a score proves. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

enum class Pass {
    SEED,     /* keep only the least scores, from which thresholds are set */
    COLLECT,  /* list the columns that score within a row's limit */
    SYMMETRIC /* the same when rows and columns are one set: each pair is scored once */
};

/* A seed pass leaves this many minima per row and segment, each over different columns. */
constexpr int SEED_GROUPS = 16;

/* Thread blocks that run together share this many row blocks, which then stay in the L2 cache. */
constexpr int BLOCKS_IN_BAND = 16;

/* Padding has an infinite half norm and a limit of minus infinity. */
struct alignas(16) RowTerm {
    float half_norm;
    float limit;
    uint32_t component;
};

struct alignas(8) ColumnTerm {
    float half_norm;
    float extra; /* SYMMETRIC: limit - half_norm; OUTSIDE: component bits; CHEAPEST: cost score */
};

struct alignas(8) Candidate {
    uint32_t column;
    float score;
};

/* A thread block takes BLOCK_ROWS rows against one segment of the column tiles. */
struct FilterJob {
    Kind kind;
    Pass pass;
    const uint4 *rows, *columns;
    const RowTerm *row_terms;
    const ColumnTerm *column_terms;
    uint32_t row_count, column_count, steps;
    uint32_t segment_tiles, segments;
    fb_share share;

    float *minima; /* SEED: [row][segment][SEED_GROUPS] */

    Candidate *candidates; /* otherwise: [row][capacity] */
    uint32_t *counts;      /* may pass the capacity, which marks an overflow */
    uint32_t capacity;

    dim3 grid() const
    {
        const size_t blocks = divide_up(row_count, BLOCK_ROWS);
        const size_t band = blocks < BLOCKS_IN_BAND ? blocks : BLOCKS_IN_BAND;
        return dim3(band, segments, divide_up(blocks, band));
    }
};

/* Whether the loaded code has the warpgroup instructions; code compiled from PTX has not. */
bool wgmma_available();

void filter_wgmma(const FilterJob &job);
void filter_mma(const FilterJob &job);

} // namespace fb
