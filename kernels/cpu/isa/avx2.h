/* What the AVX-512 kernels take from the AVX2 ones. */
#ifndef FB_CPU_ISA_AVX2_H
#define FB_CPU_ISA_AVX2_H

#include "cpu/isa/kernels.h"

void fb_measure_avx2(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count);

#endif
