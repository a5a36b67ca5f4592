/* AVX-512 kernels for processors without VNNI. */
#include "cpu/isa/avx512.h"

static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    (void)format;
    return sum + (ints)_mm512_madd_epi16((__m512i)query, (__m512i)column);
}

#include "cpu/isa/loops.h"

DEFINE_TILE(tile_float32, FB_FLOAT32)
DEFINE_TILE(tile_int16, FB_INT16)
DEFINE_REACH(reach_float32, FB_FLOAT32)
DEFINE_REACH(reach_int16, FB_INT16)

const fb_cpu_kernels fb_kernels_avx512 = {
    .name = "avx512",
    .tile = {[FB_FLOAT32] = tile_float32, [FB_INT16] = tile_int16},
    .reach = {[FB_FLOAT32] = reach_float32, [FB_INT16] = reach_int16},
    .measure = fb_measure_avx2,
    .sift = sift,
    .survey = survey,
    .encode = encode,
};
