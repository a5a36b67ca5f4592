/* The exact kNN methods. They differ only in the back end; a group, if any, divides the work. */
#include "backends/gpu/gpu.h"
#include "learners/neighbors/loop.h"
#include "methods/method.h"

enum { SHARED_PARAMS = FB_PARAMS_K | FB_PARAMS_RANKS | FB_PARAMS_SHARD };

static fb_status build_index(const fb_scan_backend *backend, fb_trained *trained,
                             fb_context *context, fb_error *error)
{
    const fb_scan_options options = {
        .threads = trained->params.threads,
        .kernel = trained->params.kernel,
        .group = context->group,
        .shard = trained->params.shard,
    };
    fb_scan *scan;
    FB_TRY(fb_scan_open(backend, trained->rows, &options, &scan, &context->trace, error));
    trained->state = scan;
    return FB_OK;
}

static fb_status search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    fb_scan *scan = trained->state;
    const size_t k = trained->params.k;
    if (queries)
        return scan->backend->nearest(scan, *queries, k, found, &context->trace, error);
    return scan->backend->graph(scan, k, (fb_share){0, 1}, found, &context->trace, error);
}

static void release(fb_trained *trained)
{
    fb_scan_close(trained->state);
}

static fb_status train_loop(fb_trained *trained, fb_context *context, fb_error *error)
{
    return build_index(&fb_knn_loop, trained, context, error);
}

const fb_method fb_knn_mpi = {
    .name = "knn-mpi",
    .summary = "exact kNN by a plain loop, with the queries scattered over MPI ranks",
    .family = FB_FAMILY_NEIGHBORS,
    .agreement = FB_AGREES_EXACTLY,
    .params = SHARED_PARAMS,
    .train = train_loop,
    .search = search,
    .release = release,
};

static fb_status check_cpu(const fb_params *params, fb_error *error)
{
    return fb_scan_cpu_check(params->kernel, error);
}

static fb_status train_cpu(fb_trained *trained, fb_context *context, fb_error *error)
{
    return build_index(&fb_scan_cpu, trained, context, error);
}

const fb_method fb_knn_fast = {
    .name = "knn-fast",
    .summary = "exact kNN with SIMD and threads",
    .family = FB_FAMILY_NEIGHBORS,
    .agreement = FB_AGREES_EXACTLY,
    .params = SHARED_PARAMS | FB_PARAMS_THREADS | FB_PARAMS_KERNEL,
    .check = check_cpu,
    .train = train_cpu,
    .search = search,
    .release = release,
};

static fb_status check_gpu(const fb_params *params, fb_error *error)
{
    return fb_gpu_check(params->kernel, error);
}

static fb_status train_gpu(fb_trained *trained, fb_context *context, fb_error *error)
{
    return build_index(fb_gpu()->scan, trained, context, error);
}

const fb_method fb_knn_cuda_fast = {
    .name = "knn-cuda-fast",
    .summary = "exact kNN on tensor cores",
    .family = FB_FAMILY_NEIGHBORS,
    .agreement = FB_AGREES_EXACTLY,
    .params = SHARED_PARAMS | FB_PARAMS_THREADS | FB_PARAMS_KERNEL,
    .gpu = true,
    .check = check_gpu,
    .train = train_gpu,
    .search = search,
    .release = release,
};
