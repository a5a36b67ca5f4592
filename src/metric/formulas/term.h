/* What the formulas are written with. */
#ifndef FB_METRIC_FORMULAS_TERM_H
#define FB_METRIC_FORMULAS_TERM_H

#include <math.h>
#include <stddef.h>

/* Marks a formula that both the host and the GPU compile. */
#ifdef __CUDACC__
#define FB_FORMULA static inline __host__ __device__
#else
#define FB_FORMULA static inline
#endif

/* One feature of a prepared row. A pair of zero terms adds nothing, so tiles may be padded. */
typedef struct {
    float value, share;
} fb_term;

/* The divisor is not 0. On a GPU, to divide 0 would send the whole warp down a slow path. */
FB_FORMULA float fb_divide(float dividend, float divisor)
{
#ifdef __CUDA_ARCH__
    const float quotient = (dividend == 0 ? 1 : dividend) / (dividend == 0 ? 1 : divisor);
    return dividend == 0 ? dividend : quotient;
#else
    return dividend / divisor;
#endif
}

/* A quotient over 0 counts as 0. */
FB_FORMULA float fb_quotient(float dividend, float divisor)
{
#ifdef __CUDA_ARCH__
    return fb_divide(divisor == 0 ? 0 : dividend, divisor);
#else
    return divisor == 0 ? 0 : dividend / divisor;
#endif
}

/* The last step of a metric that has none. */
FB_FORMULA float fb_sum_alone(float sum, float tail_a, float tail_b)
{
    (void)tail_a, (void)tail_b;
    return sum;
}

#endif
