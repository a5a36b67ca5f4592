/* NEON kernels for any 64-bit Arm processor. */
#include "cpu/isa/neon.h"

static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    if (format == FB_INT16)
        return sum + multiply_shorts(query, column);
    const int8x16_t x = (int8x16_t)query, y = (int8x16_t)column;
    return sum + (ints)vpaddq_s32(vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y))),
                                  vpaddlq_s16(vmull_high_s8(x, y)));
}

#include "cpu/isa/integer_loops.h"

const fb_cpu_kernels fb_kernels_neon = {
    .name = "neon",
    .byte_bias = -1,
    .measure = fb_measure_portable,
    INTEGER_KERNELS,
};
