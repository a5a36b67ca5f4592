/* What kernels/cuda offers to the code above it, which reaches it through backends/gpu/gpu.h. */
#ifndef FB_INTERFACE_GPU_H
#define FB_INTERFACE_GPU_H

#include "index/backend.h"

typedef struct {
    char name[256];
    char driver[32];  /* the newest CUDA version that the driver supports */
    char runtime[32]; /* the CUDA version of this build */
    int capability;   /* 90 for 9.0 */
    size_t memory_bytes;
    char warning[256]; /* if this build lacks the best kernels for it: why, and what to do */
} fb_gpu_info;

/* Where the published OPF writes its forest (learners/opf/forest.h). */
typedef struct {
    fb_edge *edges;
    uint8_t *prototypes;
    float *costs;
    int32_t *labels;
} fb_forest_arrays;

struct fb_rank_run;

/* The exact engine's routes. The list ends in NULL. */
extern const char *const fb_gpu_route_names[];

typedef fb_status fb_index_builder(fb_matrix rows, const fb_index_options *options,
                                   fb_index **index, fb_context *context, fb_error *error);

typedef struct {
    fb_status (*describe)(fb_gpu_info *info, fb_error *error);
    fb_status (*start)(fb_context *context, fb_error *error);
    int (*find_holder)(const void *pointer); /* the GPU whose memory it points into, or -1 */
    fb_status (*copy)(void *to, const void *from, size_t bytes, fb_context *context,
                      fb_error *error);
    fb_index_builder *build_exact, *build_rsfk;
    fb_status (*train_published)(const fb_index *index, const int32_t *labels,
                                 fb_forest_arrays forest, fb_context *context, fb_error *error);
    fb_status (*rank_published)(const struct fb_rank_run *run, fb_error *error);
    fb_status (*rank_fast)(const struct fb_rank_run *run, fb_error *error);
} fb_gpu_kernels;

#endif
