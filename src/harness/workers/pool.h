/* The driver's worker processes. Variants share a worker unless they differ in device or ranks, so
 * a split is made once for all of them, and no second pool of threads spins beside a timed run. */
#ifndef FB_HARNESS_WORKERS_POOL_H
#define FB_HARNESS_WORKERS_POOL_H

#include "harness/workers/channel.h"

/* Starts as {0}. */
typedef struct {
    struct fb_pool_worker *workers;
    size_t count, capacity;
} fb_pool;

typedef enum {
    FB_CELL_OK,
    FB_CELL_SKIPPED,
    FB_CELL_TIMEOUT,
    FB_CELL_FAILED,
    FB_CELL_WRONG
} fb_cell_status;

typedef struct {
    fb_cell_status verdict;
    char reason[1024];
    fb_measurement measurement; /* only if it is ok or wrong */
    fb_details details;         /* the caller frees them */
} fb_result;

/* Whatever happens to the worker ends up in the result. `file` is the shared input's. */
void fb_pool_run(fb_pool *pool, fb_worker_request *order, int file, fb_result *result);

/* Ends all workers. */
void fb_pool_close(fb_pool *pool);

/* fb_gpu_describe, in a process of its own, so that the driver never loads CUDA. */
fb_status fb_pool_describe_gpu(fb_gpu_info *gpu, fb_error *error);

#endif
