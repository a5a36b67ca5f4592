/* The rows' coordinates on their leading principal axes, and the lower bounds that those give.
 * docs/exact-engine.md has the proof. Any axes give right answers, since their norm is measured. */
#pragma once

#include "cuda/filter/filter.cuh"

namespace fb
{

/* Features of a folded row that hold its norm. */
constexpr size_t NORM_FEATURES = 4;

/* Of the scaled rows v (index/bound.cuh), from a sample. */
Buffer<float> find_covariance(const Columns &columns);

/* The number of equally varied features that would spread the variance as evenly. */
double effective_features(const Buffer<float> &covariance, size_t features);

/* What a row's limit means for the coordinates z = P v. */
struct AxesBound {
    float stretch; /* at least the norm of P */
    float error;   /* a computed z is within this times |v| of the true one */

    /* The computed coordinates of two rows are no further apart than this, unless the pair scores
     * more than `limit` allows. `rounding` is a further error, relative to their lengths. */
    __device__ float reach(RowSize x, float limit, float rounding = 0) const
    {
        const float length = sqrtf(2 * limit), own = sqrtf(x.norm) * 1.01f + x.residual;
        return (stretch * length + (error + rounding * (stretch + error)) * (2 * own + length)) *
               (1 + 0x1p-16f);
    }
};

struct Axes {
    size_t count;
    Buffer<float> coordinates; /* [column][count] */
    AxesBound bound;
};

Axes project(const Columns &columns, const Buffer<float> &covariance, size_t count);

/* The first 16 `steps` - NORM_FEATURES coordinates in half precision, as both operands of a pass
 * of Pass::FOLDED. */
struct Folded {
    size_t steps;
    Buffer<uint4> rows, columns;
    float scale;

    /* The limit of the folded scores, for that reach. */
    __device__ static float limit(float reach, float scale, size_t steps)
    {
        const float length = scale * reach + 2 * flush_error(steps * STEP);
        return 0.5f * length * length * (1 + 0x1p-16f);
    }
};

/* Covers the rounding of the coordinates to half precision. */
constexpr float FOLDED_ROUNDING = 0x1.02p-11f;

/* `order` lists the columns as the result shall have them. */
Folded fold(const Axes &axes, size_t features, const Buffer<uint32_t> &order, size_t steps);

} // namespace fb
