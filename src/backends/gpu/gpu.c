#include "backends/gpu/gpu.h"

const char *const fb_gpu_kernel_names[] = {"wgmma", "mma", "exact", NULL};
const char *const fb_gpu_route_names[] = {"guessed", "sure", "unfiltered", "direct",  "tree",
                                          "boxes",   "axes", "mirrored",   "islands", NULL};

const fb_gpu_kernels *fb_gpu(void)
{
#ifdef FB_HAVE_CUDA
    extern const fb_gpu_kernels fb_cuda_kernels;
    return &fb_cuda_kernels;
#else
    return NULL;
#endif
}

static fb_status require_cuda(fb_error *error)
{
    if (fb_gpu())
        return FB_OK;
    return FB_FAIL(error, FB_UNAVAILABLE,
                   "built without CUDA; install the CUDA toolkit and build again");
}

fb_status fb_gpu_describe(fb_gpu_info *info, fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->describe(info, error);
}

fb_status fb_gpu_start(fb_context *context, fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->start(context, error);
}

bool fb_gpu_holds(const void *items)
{
    return fb_gpu() && fb_gpu()->find_holder(items) >= 0;
}

fb_status fb_gpu_copy(void *to, const void *from, size_t bytes, fb_context *context,
                      fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->copy(to, from, bytes, context, error);
}

static fb_status check_exact(const fb_index_options *options, fb_error *error)
{
    FB_TRY(fb_check_kernel_name(fb_gpu_kernel_names, options->kernel, error));
    return fb_check_route(fb_gpu_route_names, options->route, error);
}

static fb_status build_exact(fb_matrix rows, const fb_index_options *options, fb_index **index,
                             fb_context *context, fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->build_exact(rows, options, index, context, error);
}

const fb_backend fb_backend_cuda = {.name = "cuda",
                                    .gpu = true,
                                    .checks_rows = true,
                                    .prefers_euclidean = true,
                                    .prepares_rows = true,
                                    .check = check_exact,
                                    .build = build_exact};

static fb_status check_rsfk(const fb_index_options *options, fb_error *error)
{
    const char *kernel = options->kernel;
    if (!*kernel || strcmp(kernel, "half") == 0 || strcmp(kernel, "float") == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "rsfk-cuda has no kernel '%s'; use half or float", kernel);
}

static fb_status build_rsfk(fb_matrix rows, const fb_index_options *options, fb_index **index,
                            fb_context *context, fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->build_rsfk(rows, options, index, context, error);
}

const fb_backend fb_backend_rsfk_cuda = {.name = "rsfk-cuda",
                                         .gpu = true,
                                         .prefers_euclidean = true,
                                         .only_euclidean = true,
                                         .check = check_rsfk,
                                         .build = build_rsfk};
