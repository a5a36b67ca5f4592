/* The GPU as host code sees it. The same calls exist in a build without CUDA, and say so. */
#ifndef FB_BACKENDS_GPU_GPU_H
#define FB_BACKENDS_GPU_GPU_H

#include "interface/gpu.h"

/* The exact engine, and RSFK. */
extern const fb_backend fb_backend_cuda, fb_backend_rsfk_cuda;

/* The exact engine's kernels, best first. The list ends in NULL. */
extern const char *const fb_gpu_kernel_names[];

/* NULL in a build without CUDA; never NULL once fb_gpu_start has succeeded. */
const fb_gpu_kernels *fb_gpu(void);

/* FB_UNAVAILABLE, with the reason, if there is no usable GPU. Makes no CUDA context. */
fb_status fb_gpu_describe(fb_gpu_info *info, fb_error *error);

/* Gives the context its stream and memory, if it has none yet. Any call does that, so this serves
 * to keep the cost out of a timed span, or to fail early. */
fb_status fb_gpu_start(fb_context *context, fb_error *error);

/* Whether the items are in a GPU's memory. To ask starts CUDA. */
bool fb_gpu_holds(const void *items);

/* Between any two memories, in the order of the context's stream. It waits for the copy. */
fb_status fb_gpu_copy(void *to, const void *from, size_t bytes, fb_context *context,
                      fb_error *error);

#endif
