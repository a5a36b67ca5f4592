/* The error bound of the half-precision filter. docs/exact-engine.md has the proof.
 *
 * A row x is stored as X = half(v), with v = scale * (x - centre), N = |X|^2 and a residual
 * r >= |v - X|. The filter gives a pair the score h(X) + h(Y) - X.Y, where
 * h = (1 - gamma) N / 2. Since gamma covers every rounding in that expression, with D = |X - Y|
 *
 *     2 score  <=  D^2  <=  2 score + 2 gamma (N_x + N_y).                           (1)
 *
 * Every indexed row has r_y <= rho |Y| + eta, and |Y| <= |X| + D. So by the triangle inequality
 * the true scaled length L = scale * |x - y| obeys, with e = r_x + rho |X| + eta,
 *
 *     (1 - rho) D - e  <=  L  <=  (1 + rho) D + e.                                   (2)
 *
 * The float32 distance T differs from |x - y|^2 by a factor within 1 +- epsilon, and by at most
 * `underflow` more. None of this involves y, so each query row has one threshold.
 *
 * A value of v beyond half precision is clamped. That brings no two rows further apart, so lower
 * bounds hold as they are. Upper bounds are given only where neither row can have been clamped.
 *
 * A query is far if |X| is over twice the greatest |Y|, R. Most of its rounding then moves all its
 * distances alike, by the excess c = |v|^2 - N, so c / 2 is added to its scores. With r = rho R +
 * eta,
 *
 *     |L^2 - D^2 - c|  <=  2 r_x R + 2 (|X| + r_x + R) r + r^2                        (3)
 *
 * takes the place of (2). That grows only as fast as the differences between its distances do. */
#pragma once

#include <cuda_runtime.h>

namespace fb
{

constexpr float LARGEST_HALF = 65504, SMALLEST_HALF = 0x1p-14f;

/* One feature of v. */
__device__ inline float scaled_value(float value, float centre, float scale)
{
    return fminf(fmaxf((value - centre) * scale, -LARGEST_HALF), LARGEST_HALF);
}

struct RowSize {
    float norm; /* N */
    float residual;
    float excess; /* c; infinite if the row was clamped */
};

/* gamma: 2^-22 a feature for the tensor cores' accumulation, a sixteenth of that for the norms
 * (four float32 chains), and 8 * 2^-22 for the remaining single roundings. */
__host__ __device__ inline float accumulation_error(size_t padded_features)
{
    return float(padded_features + padded_features / 16 + 8) * 0x1p-22f;
}

/* eta: values under 2^-14 are stored as zero, so that subnormal halves never arise. */
__host__ __device__ inline float flush_error(size_t features)
{
    return sqrtf(float(features)) * 0x1.1p-14f;
}

struct Bound {
    double scale, gamma, rho, eta, epsilon, underflow;
    double radius; /* R; infinite if a column may have been clamped */

    __device__ float half_norm(RowSize x) const
    {
        return float(0.5 * ((1 - gamma) * x.norm + (is_far(x) ? x.excess : 0)));
    }

    /* A cost on the scale of the scores. */
    __device__ float cost_score(float cost) const
    {
        return float(0.5 * scale * scale * cost);
    }

    /* No pair within `distance` scores more than this. */
    __device__ float score_limit(RowSize x, float distance) const
    {
        const double length = scale * sqrt((distance + underflow) * (1 + epsilon));
        if (is_far(x))
            return __double2float_ru(0.5 * (length * length + far_slack(x)));
        const double rounded = (length + slack(x)) / (1 - rho);
        return __double2float_ru(0.5 * rounded * rounded);
    }

    /* No pair that scores `score` or less is further apart than this. */
    __device__ float distance_ceiling(RowSize x, float score) const
    {
        const double twice = 2 * fmax(double(score), 0.0);
        if (is_far(x)) {
            const double square = twice + 2 * gamma * (norm(x) + radius * radius) + far_slack(x);
            return __double2float_ru(square / (scale * scale) * (1 + epsilon) + underflow);
        }
        /* (1) with N_y <= 2 N_x + 2 D^2 gives a first bound on D, and so a closer one on |Y|. */
        const double rough = sqrt((twice + 6 * gamma * norm(x)) / (1 - 4 * gamma));
        const double other = sqrt(norm(x)) + rough;
        if (!(other < LARGEST_HALF))
            return INFINITY;
        const double rounded = sqrt(twice + 2 * gamma * (norm(x) + other * other));
        const double length = ((1 + rho) * rounded + slack(x)) / scale;
        return __double2float_ru(length * length * (1 + epsilon) + underflow);
    }

    /* No pair that scores `score` or more is nearer than this. For an indexed row. */
    __device__ float distance_floor(RowSize x, float score) const
    {
        const double rounded = sqrt(2 * fmax(double(score), 0.0));
        const double length = fmax((1 - rho) * rounded - slack(x), 0.0) / scale;
        return __double2float_rd(fmax(length * length * (1 - epsilon) - underflow, 0.0));
    }

  private:
    /* At least the true N, which the stored one may miss by its own rounding. */
    __device__ double norm(RowSize x) const
    {
        return x.norm * (1 + gamma);
    }

    __device__ double slack(RowSize x) const
    {
        return x.residual + rho * sqrt(norm(x)) + eta;
    }

    __device__ bool is_far(RowSize x) const
    {
        return x.norm > 4 * radius * radius && x.excess < INFINITY;
    }

    /* The right side of (3), and the rounding of c. */
    __device__ double far_slack(RowSize x) const
    {
        const double length = sqrt(norm(x)) + x.residual, r = rho * radius + eta;
        return 2 * x.residual * radius + 2 * (length + radius) * r + r * r +
               length * (0x1p-22 * length + 2 * gamma * x.residual);
    }
};

} // namespace fb
