/* The table through which host code reaches the CUDA kernels. */
#include "cuda/runtime.cuh"

extern "C" const fb_rsfk_backend fb_rsfk_cuda_backend;

extern "C" const fb_gpu_kernels fb_cuda_kernels = {
    fb::describe, fb::start, nullptr, /* scan */
    nullptr,                          /* train_published */

    &fb_rsfk_cuda_backend,
};
