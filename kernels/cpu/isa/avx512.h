/* The vectors of both AVX-512 kernel sets: 6 queries x 64 columns in registers. */
#ifndef FB_CPU_ISA_AVX512_H
#define FB_CPU_ISA_AVX512_H

#include "cpu/isa/avx2.h"

#include <immintrin.h>

enum { LANES = 16, QUERIES = 6, VECTORS = 4 };
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef __m512 floats;

static inline uint32_t lanes_at_most(ints a, ints b)
{
    return _mm512_cmple_epi32_mask((__m512i)a, (__m512i)b);
}

static inline ints least(ints a, ints b)
{
    return (ints)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

static inline ints most(ints a, ints b)
{
    return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

static inline ints gap(fb_precision format, ints point, ints low, ints high)
{
    if (format == FB_FLOAT32)
        return (ints)((floats)point -
                      _mm512_min_ps(_mm512_max_ps((floats)point, (floats)low), (floats)high));
    const __m512i raised = _mm512_max_epi16((__m512i)point, (__m512i)low);
    return (ints)_mm512_sub_epi16((__m512i)point, _mm512_min_epi16(raised, (__m512i)high));
}

static inline floats multiply_add(floats sum, floats a, floats b)
{
    return _mm512_fmadd_ps(a, b, sum);
}

#endif
