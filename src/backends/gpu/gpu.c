#include "backends/gpu/gpu.h"

static size_t chosen_slot;

const char *const fb_gpu_kernel_names[] = {"wgmma", "mma", "exact", NULL};

fb_status fb_gpu_check(const char *kernel, fb_error *error)
{
    return fb_check_kernel_name(fb_gpu_kernel_names, kernel, error);
}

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

void fb_gpu_choose(size_t slot)
{
    chosen_slot = slot;
}

fb_status fb_gpu_start(fb_error *error)
{
    FB_TRY(require_cuda(error));
    return fb_gpu()->start(chosen_slot, error);
}
