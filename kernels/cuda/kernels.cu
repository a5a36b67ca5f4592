/* The table through which host code reaches the CUDA kernels. */
#include "cuda/runtime.cuh"

extern "C" const fb_gpu_kernels fb_cuda_kernels = {
    fb::describe, fb::start, nullptr, /* scan */
    nullptr,                          /* train_published */

    nullptr, /* rsfk */
};
