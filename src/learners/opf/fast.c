/* opf-fast: the forest of opf-mst, bit for bit, from the SIMD scans. */
#include "learners/opf/on_scan.h"

static fb_status check(const fb_params *params, fb_error *error)
{
    return fb_scan_cpu_check(params->kernel, error);
}

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_opf_train_on(&fb_scan_cpu, trained, context, error);
}

static fb_status search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    return fb_opf_search_on(&fb_scan_cpu, trained->params.kernel, trained, *queries, found, context,
                            error);
}

const fb_method fb_opf_fast = {
    .name = "opf-fast",
    .summary = "exact OPF with SIMD and threads; the same forest as opf-mst",
    .family = FB_FAMILY_OPF,
    .agreement = FB_AGREES_EXACTLY,
    .params = FB_PARAMS_THREADS | FB_PARAMS_KERNEL | FB_PARAMS_RANKS,
    .check = check,
    .train = train,
    .search = search,
    .release = fb_opf_release_scan,
};
