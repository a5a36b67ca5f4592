/* NEON kernels with the dot-product extension: 16 multiply-adds of signed bytes an instruction. */
#include "cpu/isa/neon.h"

static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    if (format == FB_INT16)
        return sum + multiply_shorts(query, column);
    return (ints)vdotq_s32((int32x4_t)sum, (int8x16_t)query, (int8x16_t)column);
}

#include "cpu/isa/integer_loops.h"

const fb_cpu_kernels fb_kernels_neon_dotprod = {
    .name = "neon-dotprod",
    .quick_bytes = true,
    .byte_bias = -1,
    .measure = fb_measure_portable,
    INTEGER_KERNELS,
};
