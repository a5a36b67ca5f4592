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

#include "cpu/isa/integer_loops.h"

const fb_cpu_kernels fb_kernels_avx512_vnni = {
    .name = "avx512-vnni",
    .quick_bytes = true,
    .byte_bias = 127,
    .measure = fb_measure_avx2,
    INTEGER_KERNELS,
};
