/* What kernels/cpu offers to the code above it. */
#ifndef FB_INTERFACE_CPU_H
#define FB_INTERFACE_CPU_H

#include "index/backend.h"

/* The exact engine, and RSFK, with SIMD and threads. */
extern const fb_backend fb_backend_cpu, fb_backend_rsfk_cpu;

/* The exact engine's code paths, best first; the list ends in NULL. */
extern const char *const fb_cpu_kernel_names[];

/* Whether this processor can run the kernel of that name. */
bool fb_cpu_kernel_runs(const char *name);

#endif
