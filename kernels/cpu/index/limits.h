/* What a score proves about a distance, and the reverse. docs/exact-engine.md has the proofs.
 *
 * Lengths are in steps of the grid. A query x and an indexed row y are rounded to X and Y, which
 * moves them by at most their residuals. The score S is exactly |X - Y|^2, so
 *
 *     | |x - y| - sqrt(S) |  <=  slack, the sum of the two residuals.
 *
 * A query that does not fit the format is first divided by m = 2^shift, and its score is
 * floor(|Y|^2 / m) - 2 X.Y plus a constant. Then |x - Y|^2 lies within m S + [low, high], and only
 * y's residual is slack. A near query is the case m = 1, low = high = 0. */
#ifndef FB_CPU_INDEX_LIMITS_H
#define FB_CPU_INDEX_LIMITS_H

#include "cpu/index/coding.h"

#include <math.h>

/* A row is no answer if it exceeds any of these. */
typedef struct {
    int32_t score, axes;
    float distance;
} fb_limits;

enum {
    FB_INTEGER_NO_LIMIT = 1 << 30, /* above every score */
    FB_EXACT_INTEGERS = 1 << 24    /* float32 adds whole numbers exactly below this */
};

static inline fb_limits fb_no_limits(const fb_coding *coding)
{
    return (fb_limits){coding->grid.format == FB_FLOAT32 ? (int32_t)fb_float_bits(INFINITY)
                                                         : FB_INTEGER_NO_LIMIT,
                       FB_INTEGER_NO_LIMIT, INFINITY};
}

/* Whether the score is the distance. `x` is NULL for FB_FLOAT32, here and below. */
static inline bool fb_score_is_exact(const fb_row_terms *x, int32_t score)
{
    return !x || (x->exact && score < FB_EXACT_INTEGERS);
}

static inline float fb_exact_distance(const fb_row_terms *x, int32_t score)
{
    float distance = (float)score;
    if (!x)
        memcpy(&distance, &score, sizeof distance);
    return distance;
}

static inline int32_t fb_score_below(double bound)
{
    return bound < FB_INTEGER_NO_LIMIT ? (int32_t)(bound > -1 ? bound : -1) : FB_INTEGER_NO_LIMIT;
}

/* For the rows within a length of x, and within a distance. */
static inline fb_limits fb_limits_of_length(const fb_coding *coding, const fb_row_terms *x,
                                            double length, float distance)
{
    const double rounded = length + x->residual + coding->most_residual;
    const double projected = length * coding->axis_gain + x->axis_residual + coding->axis_residual;
    const double square = rounded * rounded;
    return (fb_limits){
        fb_score_below(x->shift ? (square - x->low) / (double)(1 << x->shift) : square),
        fb_score_below(projected * projected), distance};
}

/* For the rows within `distance` of x. */
static inline fb_limits fb_limits_of_distance(const fb_coding *coding, const fb_row_terms *x,
                                              float distance)
{
    if (!x)
        return (fb_limits){(int32_t)fb_float_bits(distance), 0, distance};
    if (distance == INFINITY)
        return fb_no_limits(coding);
    const double square = (distance + coding->underflow) * (1 + coding->epsilon);
    return fb_limits_of_length(coding, x, coding->grid.scale * sqrt(square), distance);
}

/* For the rows that may be as near to x as one that scores `score`. */
static inline fb_limits fb_limits_of_score(const fb_coding *coding, const fb_row_terms *x,
                                           int32_t score)
{
    if (fb_score_is_exact(x, score) && (!x || coding->axis_gain == 0))
        return (fb_limits){score, 0, fb_exact_distance(x, score)};
    if (score >= FB_INTEGER_NO_LIMIT)
        return fb_no_limits(coding);
    const double square = x->shift ? (double)(1 << x->shift) * score + x->high : score;
    const double length =
        (sqrt(square) + x->residual + coding->most_residual) * (1 + 2 * coding->epsilon) +
        coding->least_length;
    fb_limits limits =
        fb_limits_of_length(coding, x, length, (float)(length * length * coding->step_squared));
    if (fb_score_is_exact(x, score)) {
        limits.score = score;
        limits.distance = (float)score;
    }
    return limits;
}

static inline void fb_limits_lower(fb_limits *limits, fb_limits to)
{
    limits->score = to.score < limits->score ? to.score : limits->score;
    limits->axes = to.axes < limits->axes ? to.axes : limits->axes;
    limits->distance = to.distance < limits->distance ? to.distance : limits->distance;
}

#endif
