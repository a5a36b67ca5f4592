/* Host stand-ins for the arrays that a caller keeps on the GPU, for the length of one call. */
#ifndef FB_API_PUBLIC_STAGING_H
#define FB_API_PUBLIC_STAGING_H

#include "core/memory.h"
#include "methods/method.h"

enum { FB_STAGED_OUTPUTS = 5 };

/* After a failure, `status` stays set and the functions return NULL. */
typedef struct {
    bool gpu; /* only a GPU method may be given such arrays; asking CUDA would start it */
    fb_context *context;
    fb_error *error;
    fb_status status;
    fb_arena arena;
    size_t output_count;
    struct {
        void *device;
        const void *host;
        size_t bytes;
    } outputs[FB_STAGED_OUTPUTS];
} fb_staging;

fb_staging fb_staging_begin(const fb_method *method, fb_context *context, fb_error *error);

/* Both return the array itself if it is NULL or on the host. */
const void *fb_stage_input(fb_staging *staging, const void *items, size_t count, size_t size);
void *fb_stage_output(fb_staging *staging, void *items, size_t count, size_t size);

fb_matrix fb_stage_rows(fb_staging *staging, fb_matrix rows);

/* If all went well, copies the outputs to the GPU. Frees the stand-ins. */
fb_status fb_staging_end(fb_staging *staging, fb_status status);

/* A copy on the host for the caller to free, wherever the items are. */
void *fb_copy_to_host(fb_staging *staging, const void *items, size_t count, size_t size);

bool fb_is_on_gpu(const fb_staging *staging, const void *items);

/* Whether the method reads rows and queries, and writes neighbours, in GPU memory. */
bool fb_works_in_place(const fb_method *method, const fb_params *params);

#endif
