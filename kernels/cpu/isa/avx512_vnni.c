/* AVX-512 kernels with VNNI: 32 or 64 integer multiply-adds an instruction. */
#include "cpu/isa/avx512.h"

/* In assembly, because GCC copies the accumulator around each use of the intrinsics. */
static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    if (format == FB_INT8)
        __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(column), "v"(query));
    else
        __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(column), "v"(query));
    return sum;
}

#include "cpu/isa/loops.h"

DEFINE_TILE(tile_float32, FB_FLOAT32)
DEFINE_TILE(tile_int16, FB_INT16)
DEFINE_TILE(tile_int8, FB_INT8)
DEFINE_REACH(reach_float32, FB_FLOAT32)
DEFINE_REACH(reach_int16, FB_INT16)

const fb_cpu_kernels fb_kernels_avx512_vnni = {
    .name = "avx512-vnni",
    .tile = {tile_float32, tile_int16, tile_int8},
    .reach = {reach_float32, reach_int16},
    .measure = fb_measure_avx2,
    .sift = sift,
    .survey = survey,
    .encode = encode,
};
