/* The fitness kernel of rank-cuda-fast. */
#pragma once

#include "cuda/rank/rank.cuh"

namespace fb
{

/* Individuals that one warp judges together, and the multiple to which factors are padded. */
constexpr size_t RANK_TILE = 128, RANK_FACTOR_GROUP = 4;

/* Weights in tiles of individuals, each with a row for every padded factor. */
struct TiledHerd {
    float *words;
    size_t padded_factors;

    __device__ float &at(size_t individual, size_t factor) const
    {
        return words[(individual / RANK_TILE * padded_factors + factor) * RANK_TILE +
                     individual % RANK_TILE];
    }
};

class FitnessKernel
{
  public:
    explicit FitnessKernel(const fb_rank_problem &host);

    size_t padded_factors() const
    {
        return problem.view.factors;
    }

    /* Adds the credits of the first `*count` individuals, and of the rest of their last tile. */
    void add_credits(TiledHerd herd, const uint32_t *count, unsigned long long *credits) const;

  private:
    RankProblem problem;
    size_t blocks;
    Buffer<float4> scores;
};

} // namespace fb
