/* The table through which host code reaches the CUDA kernels. */
#include "cuda/runtime/runtime.cuh"

namespace fb
{
fb_index_builder build_exact, build_rsfk;
fb_status train_published(const fb_index *index, const int32_t *labels, fb_forest_arrays forest,
                          fb_context *context, fb_error *error);
fb_status rank_published(const fb_rank_run *run, fb_error *error);
fb_status rank_fast(const fb_rank_run *run, fb_error *error);
} // namespace fb

extern "C" const fb_gpu_kernels fb_cuda_kernels = {
    fb::describe,   fb::start,           fb::find_holder,    fb::copy,      fb::build_exact,
    fb::build_rsfk, fb::train_published, fb::rank_published, fb::rank_fast,
};
