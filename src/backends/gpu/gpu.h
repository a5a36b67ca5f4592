/* The GPU as host code sees it. The same calls exist in a build without CUDA, and say so. */
#ifndef FB_BACKENDS_GPU_GPU_H
#define FB_BACKENDS_GPU_GPU_H

#include "index/index.h"
#include "learners/opf/forest.h"

typedef struct {
    char name[256];
    char driver[32];  /* the newest CUDA version that the driver supports */
    char runtime[32]; /* the CUDA version of this build */
    int capability;   /* 90 for 9.0 */
    size_t memory_bytes;
} fb_gpu_info;

struct fb_rank_run;

/* The tuned code in kernels/cuda. */
typedef struct {
    fb_status (*describe)(fb_gpu_info *info, fb_error *error);
    fb_status (*start)(size_t device, fb_error *error);
    const fb_scan_backend *scan;
    fb_status (*train_published)(fb_matrix rows, const int32_t *labels, fb_forest *forest,
                                 fb_trace *trace, fb_error *error);
    const struct fb_rsfk_backend *rsfk;
    fb_status (*rank_published)(const struct fb_rank_run *run, fb_error *error);
    fb_status (*rank_fast)(const struct fb_rank_run *run, fb_error *error);
} fb_gpu_kernels;

/* NULL in a build without CUDA; never NULL once fb_gpu_start has succeeded. */
const fb_gpu_kernels *fb_gpu(void);

/* FB_UNAVAILABLE, with the reason, if there is no usable GPU. Makes no CUDA context. */
fb_status fb_gpu_describe(fb_gpu_info *info, fb_error *error);

/* The scan's code paths, best first; the list ends in NULL. */
extern const char *const fb_gpu_kernel_names[];

/* Refuses a name that is neither empty nor in that list. */
fb_status fb_gpu_check(const char *kernel, fb_error *error);

/* Before the start, makes this process use GPU number `slot` modulo the number of GPUs. */
void fb_gpu_choose(size_t slot);

/* Makes the context and loads the kernels, once per process. */
fb_status fb_gpu_start(fb_error *error);

#endif
