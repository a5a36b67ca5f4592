#include "learners/opf/on_scan.h"

#include "core/clock.h"
#include "graph/boruvka.h"

static fb_status open_scan(const fb_scan_backend *backend, const char *kernel, bool distinct,
                           fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_scan_options options = {.threads = trained->params.threads,
                                     .kernel = kernel,
                                     .distinct = distinct,
                                     .group = context->group};
    fb_scan *scan;
    FB_TRY(fb_scan_open(backend, trained->rows, &options, &scan, &context->trace, error));
    trained->state = scan;
    return FB_OK;
}

static fb_status give_costs(fb_trained *trained, fb_context *context, fb_error *error)
{
    fb_scan *scan = trained->state;
    const fb_status status =
        scan->backend->set_costs(scan, trained->forest.costs, &context->trace, error);
    if (status != FB_OK)
        fb_opf_release_scan(trained);
    return status;
}

fb_status fb_opf_train_on(const fb_scan_backend *backend, fb_trained *trained, fb_context *context,
                          fb_error *error)
{
    fb_forest *forest = &trained->forest;
    FB_TRY(open_scan(backend, trained->params.kernel, true, trained, context, error));
    FB_TRY(fb_forest_init(forest, trained->rows.rows, error));
    FB_TRY(fb_spanning_tree(trained->state, forest->edges, &context->trace, error));
    const double time = fb_now();
    FB_TRY(fb_forest_propagate(forest, trained->labels, error));
    fb_trace_phase(&context->trace, "costs", time);
    return give_costs(trained, context, error);
}

fb_status fb_opf_search_on(const fb_scan_backend *backend, const char *kernel, fb_trained *trained,
                           fb_matrix queries, fb_neighbor *found, fb_context *context,
                           fb_error *error)
{
    if (!trained->state) {
        /* Costs from elsewhere may differ between identical rows, so all rows are kept. */
        FB_TRY(open_scan(backend, kernel, false, trained, context, error));
        FB_TRY(give_costs(trained, context, error));
    }
    fb_scan *scan = trained->state;
    return scan->backend->cheapest(scan, queries, found, &context->trace, error);
}

void fb_opf_release_scan(fb_trained *trained)
{
    fb_scan_close(trained->state);
    trained->state = NULL;
}
