/* The table through which host code reaches the CUDA kernels. */
#include "cuda/runtime/runtime.cuh"

extern "C" const fb_rsfk_backend fb_rsfk_cuda_backend;
extern "C" const fb_scan_backend fb_scan_cuda;

namespace fb
{
fb_status train_published(fb_matrix matrix, const int32_t *labels, fb_forest *forest,
                          fb_trace *trace, fb_error *error);
fb_status rank_published(const fb_rank_run *run, fb_error *error);
fb_status rank_fast(const fb_rank_run *run, fb_error *error);
} // namespace fb

extern "C" const fb_gpu_kernels fb_cuda_kernels = {
    fb::describe,          fb::start,          &fb_scan_cuda, fb::train_published,
    &fb_rsfk_cuda_backend, fb::rank_published, fb::rank_fast,
};
