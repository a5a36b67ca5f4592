/* AVX-512 kernels for processors without VNNI. */
#include "cpu/isa/avx512.h"

/* Bytes are widened first, the query's with their signs. */
static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    const __m512i x = (__m512i)query, y = (__m512i)column;
    if (format == FB_INT16)
        return sum + (ints)_mm512_madd_epi16(x, y);
    const __m512i even = _mm512_srai_epi16(_mm512_slli_epi16(x, 8), 8);
    return sum + (ints)_mm512_madd_epi16(even, (__m512i)(column & 0x00ff00ff)) +
           (ints)_mm512_madd_epi16(_mm512_srai_epi16(x, 8), _mm512_srli_epi16(y, 8));
}

#include "cpu/isa/integer_loops.h"

const fb_cpu_kernels fb_kernels_avx512 = {
    .name = "avx512",
    .byte_bias = 127,
    .measure = fb_measure_avx2,
    INTEGER_KERNELS,
};
