/* opf-cuda-fast: the forest of opf-mst, bit for bit, from the tensor-core scans. */
#include "backends/gpu/gpu.h"
#include "learners/opf/on_scan.h"

static fb_status check(const fb_params *params, fb_error *error)
{
    return fb_gpu_check(params->kernel, error);
}

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_opf_train_on(fb_gpu()->scan, trained, context, error);
}

static fb_status search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    return fb_opf_search_on(fb_gpu()->scan, trained->params.kernel, trained, *queries, found,
                            context, error);
}

const fb_method fb_opf_cuda_fast = {
    .name = "opf-cuda-fast",
    .summary = "exact OPF on the GPU's tensor cores; the same forest as opf-mst",
    .family = FB_FAMILY_OPF,
    .agreement = FB_AGREES_EXACTLY,
    .params = FB_PARAMS_KERNEL | FB_PARAMS_RANKS,
    .gpu = true,
    .check = check,
    .train = train,
    .search = search,
    .release = fb_opf_release_scan,
};
