/* The vectors of both NEON kernel sets: 4 queries x 16 columns in registers. */
#ifndef FB_CPU_ISA_NEON_H
#define FB_CPU_ISA_NEON_H

#include "cpu/isa/portable.h"

#include <arm_neon.h>

enum { LANES = 4, QUERIES = 4, VECTORS = 4 };
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));

static inline uint32_t lanes_at_most(ints a, ints b)
{
    return vaddvq_u32((uint32x4_t)((a <= b) & (ints){1, 2, 4, 8}));
}

static inline ints least(ints a, ints b)
{
    return (ints)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline ints most(ints a, ints b)
{
    return (ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

static inline ints gap(fb_precision format, ints point, ints low, ints high)
{
    if (format == FB_FLOAT32) {
        const float32x4_t raised = vmaxq_f32((float32x4_t)point, (float32x4_t)low);
        return (ints)vsubq_f32((float32x4_t)point, vminq_f32(raised, (float32x4_t)high));
    }
    const int16x8_t raised = vmaxq_s16((int16x8_t)point, (int16x8_t)low);
    return (ints)vsubq_s16((int16x8_t)point, vminq_s16(raised, (int16x8_t)high));
}

static inline floats multiply_add(floats sum, floats a, floats b)
{
    return (floats)vfmaq_f32((float32x4_t)sum, (float32x4_t)a, (float32x4_t)b);
}

static inline ints multiply_shorts(ints query, ints column)
{
    const int16x8_t x = (int16x8_t)query, y = (int16x8_t)column;
    return (ints)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

#endif
