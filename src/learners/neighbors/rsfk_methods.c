/* rsfk-cuda and rsfk-cpu as methods. */
#include "backends/gpu/gpu.h"
#include "cpu/rsfk/kernels.h"
#include "interface/rsfk.h"
#include "methods/method.h"

static const fb_rsfk_backend *backend_of(const fb_trained *trained)
{
    return trained->method->gpu ? fb_gpu()->rsfk : &fb_rsfk_cpu_backend;
}

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_params *params = &trained->params;
    const fb_rsfk_options options = {.k = params->k,
                                     .trees = params->trees,
                                     .leaf_size = params->leaf_size,
                                     .explore = params->explore,
                                     .seed = params->seed,
                                     .threads = params->threads,
                                     .kernel = params->kernel};
    return backend_of(trained)->build(trained->rows, &options, &trained->state, &context->trace,
                                      error);
}

static fb_status search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    return backend_of(trained)->search(trained->state, queries, found, &context->trace, error);
}

static void release(fb_trained *trained)
{
    if (trained->state)
        backend_of(trained)->release(trained->state);
}

static fb_status check_cuda(const fb_params *params, fb_error *error)
{
    const char *kernel = params->kernel;
    if (!*kernel || strcmp(kernel, "half") == 0 || strcmp(kernel, "float") == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "rsfk-cuda has no kernel '%s'; use half or float", kernel);
}

const fb_method fb_rsfk_cuda = {
    .name = "rsfk-cuda",
    .summary = "Random Sample Forest kNN on the GPU (approximate)",
    .family = FB_FAMILY_NEIGHBORS,
    .agreement = FB_APPROXIMATE,
    .params = FB_PARAMS_K | FB_PARAMS_KERNEL | FB_PARAMS_RSFK,
    .gpu = true,
    .check = check_cuda,
    .train = train,
    .search = search,
    .release = release,
};

static fb_status check_cpu(const fb_params *params, fb_error *error)
{
    const fb_rsfk_kernels *kernels;
    const fb_status status = fb_rsfk_choose_kernels(params->kernel, &kernels, error);
    /* A kernel that this processor lacks is for `train` to report, as a reason to skip. */
    return status == FB_UNAVAILABLE ? FB_OK : status;
}

const fb_method fb_rsfk_cpu = {
    .name = "rsfk-cpu",
    .summary = "Random Sample Forest kNN with SIMD and threads (approximate)",
    .family = FB_FAMILY_NEIGHBORS,
    .agreement = FB_APPROXIMATE,
    .params = FB_PARAMS_K | FB_PARAMS_THREADS | FB_PARAMS_KERNEL | FB_PARAMS_RSFK,
    .check = check_cpu,
    .train = train,
    .search = search,
    .release = release,
};
