/* opf-mst: Prim's tree, then costs propagated along it (Iwashita, 2013, section 4.1). The thesis
 * propagates from one prototype at a time, which overwrites lower costs; here all start at once. */
#include "learners/opf/published.h"

#include "core/clock.h"

static fb_status train(fb_trained *trained, fb_context *context, fb_error *error)
{
    double time = fb_now();
    FB_TRY(fb_forest_init(&trained->forest, trained->rows.rows, error));
    FB_TRY(fb_opf_prim(trained->rows, trained->forest.edges, error));
    time = fb_trace_phase(&context->trace, "tree", time);
    FB_TRY(fb_forest_propagate(&trained->forest, trained->labels, error));
    fb_trace_phase(&context->trace, "costs", time);
    fb_trace_path(&context->trace, "plain");
    return FB_OK;
}

const fb_method fb_opf_mst = {
    .name = "opf-mst",
    .summary = "OPF with costs propagated along Prim's tree",
    .family = FB_FAMILY_OPF,
    .agreement = FB_AGREES_EXACTLY,
    .train = train,
    .search = fb_opf_search_in_order,
};
