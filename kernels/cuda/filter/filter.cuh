/* The filter: scores of query rows against the index's columns, as a tensor-core product whose
 * tiles never leave the registers. bound.cuh says what a score proves. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

enum class Pass {
    SEED,      /* keep only the least scores, from which thresholds are set */
    COLLECT,   /* list the columns that score within a row's limit */
    SYMMETRIC, /* the same when rows and columns are one set: each pair is scored once */
    FOLDED     /* the same on rows that carry their norms, so that a product is minus the score */
};

/* Which of a question's optional parts a kernel heeds. */
enum class Kind { PLAIN, GROUPS, COSTS, BOTH };

inline Kind kind_of(const Question &question)
{
    return Kind((question.groups ? 1 : 0) + (question.costs ? 2 : 0));
}

/* A seed pass leaves this many minima per row and segment, each over different columns. */
constexpr int SEED_GROUPS = 16;

/* Thread blocks that run together share this many row blocks, which then stay in the L2 cache. */
constexpr int BLOCKS_IN_BAND = 16;

/* Padding has an infinite half norm and a limit of minus infinity. */
struct alignas(16) RowTerm {
    float half_norm;
    float limit;
    uint32_t barred;
};

struct alignas(8) ColumnTerm {
    float half_norm; /* FOLDED: in its place, the highest limit in the tile */
    float extra; /* SYMMETRIC and FOLDED: limit - half_norm; else the group's bits, or the cost's
                    score */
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
    const float *cost_scores; /* by column, for Kind::BOTH */
    uint32_t row_count, column_count, steps;
    uint32_t segment_tiles, segments;
    fb_share share;
    uint32_t first_block;

    /* Optional: a bit for each [block][tile] to score. Segments, a power of two up to 32, then take
     * the tiles in turns. */
    const uint32_t *wanted;
    uint32_t words; /* for each block */

    /* FOLDED: bits like those, for tiles with too many hits to list. No row then overflows. */
    uint32_t *crowded;

    float *minima; /* SEED: [row][segment][SEED_GROUPS] */

    Candidate *candidates; /* otherwise: [row][stride] */
    uint32_t *counts;      /* may pass the capacity, which marks an overflow */
    uint32_t capacity, stride;
};

/* Whether the loaded code has the warpgroup instructions; code compiled from PTX has not. */
bool wgmma_available();

void filter_wgmma(const FilterJob &job, dim3 grid);
void filter_mma(const FilterJob &job, dim3 grid);

/* A job for those rows, with the columns cut into enough segments to keep every multiprocessor
 * busy to the end. The caller adds the arrays. */
FilterJob plan_pass(Pass pass, size_t rows, size_t columns, size_t steps,
                    size_t least_segments = 1);

void run_pass(Kernel kernel, FilterJob job);

} // namespace fb
