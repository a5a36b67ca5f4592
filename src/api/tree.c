#include "api/tree.h"

#include "graph/sort_edges.h"
#include "graph/spanning_tree.h"
#include "methods/trained.h"

fb_status fb_tree_check(const fb_method *method, fb_error *error)
{
    if (!(method->info.params & FB_PARAMS_CLUSTERING))
        return FB_FAIL(error, FB_INVALID,
                       "%s finds no trees or clusters; choose opf-mst, opf-fast or opf-cuda-fast",
                       method->info.name);
    return FB_OK;
}

fb_status fb_tree_find(const fb_method *method, const fb_params *params, fb_matrix rows,
                       fb_edge *edges, fb_context *context, fb_error *error)
{
    FB_TRY(fb_tree_check(method, error));
    FB_TRY(fb_method_check(&method->info, params, error));
    fb_trained indexed = {method, .params = *params, .rows = rows};
    context->threads = params->threads;
    fb_status status = fb_trained_build_index(&indexed, true, context, error);
    if (status == FB_OK)
        status = fb_spanning_tree(indexed.index, NULL, edges, context, error);
    if (status == FB_OK)
        fb_sort_edges(edges, rows.rows - 1, fb_context_threads(context));
    fb_trained_free(&indexed);
    return status;
}
