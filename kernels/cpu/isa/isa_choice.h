/* Kernels that are written once, with vector types, and compiled for each instruction set. Such a
 * file defines a table named FB_BUILD_TABLE, and gives it the name FB_BUILD_NAME. */
#ifndef FB_CPU_ISA_ISA_CHOICE_H
#define FB_CPU_ISA_ISA_CHOICE_H

#include "core/error.h"

/* Declares the array NAME_builds of a file's tables, best first. */
#ifdef __x86_64__
#define FB_CPU_BUILDS(type, name)                                                                  \
    extern const type name##_avx512, name##_avx2, name##_portable;                                 \
    static const type *const name##_builds[] = {&name##_avx512, &name##_avx2, &name##_portable}
#else
#define FB_CPU_BUILDS(type, name)                                                                  \
    extern const type name##_portable;                                                             \
    static const type *const name##_builds[] = {NULL, NULL, &name##_portable}
#endif

/* The place in such an array of the build named `kernel`, or for "" of the best that runs here. */
fb_status fb_cpu_build_choose(const char *method, const char *kernel, size_t *build,
                              fb_error *error);

#endif
