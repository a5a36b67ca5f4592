/* What the NEON kernels take from the portable ones. */
#ifndef FB_CPU_ISA_PORTABLE_H
#define FB_CPU_ISA_PORTABLE_H

#include "cpu/isa/kernels.h"

void fb_measure_portable(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count);

#endif
