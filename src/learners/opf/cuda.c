/* opf-cuda: both passes of the traditional algorithm on the GPU (Iwashita, 2013, section 4.2).
 * The thesis moves only training there; queries here take plain float32 distances on the GPU. */
#include "backends/gpu/gpu.h"
#include "learners/opf/on_scan.h"

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    FB_TRY(fb_forest_init(&trained->forest, trained->rows.rows, error));
    return fb_gpu()->train_published(trained->rows, trained->labels, &trained->forest,
                                     &context->trace, error);
}

static fb_status search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    return fb_opf_search_on(fb_gpu()->scan, "exact", trained, *queries, found, context, error);
}

const fb_method fb_opf_cuda = {
    .name = "opf-cuda",
    .summary = "OPF as published for CUDA: Thrust's min_element and one kernel per step",
    .family = FB_FAMILY_OPF,
    .agreement = FB_AGREES_IN_COSTS,
    .gpu = true,
    .train = train,
    .search = search,
    .release = fb_opf_release_scan,
};
