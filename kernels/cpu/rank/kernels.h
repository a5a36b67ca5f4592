/* The SIMD kernel of rank-fast. */
#ifndef FB_CPU_RANK_KERNELS_H
#define FB_CPU_RANK_KERNELS_H

#include "rank/problem.h"

/* A kernel's scratch memory has this many rows of `tile` floats. */
static inline size_t fb_rank_scratch_rows(const fb_rank_problem *problem)
{
    return problem->factors + problem->longest + FB_RANK_SPARE_ROWS;
}

typedef struct {
    const char *name;
    size_t tile; /* the most individuals in one call */
    /* Sets the fitness of the listed rows of `weights`. */
    void (*judge)(const fb_rank_problem *problem, const float *weights, const uint32_t *rows,
                  size_t count, float *scratch, uint32_t *fitness);
} fb_rank_kernels;

#endif
