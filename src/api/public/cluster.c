#include "api/public/request.h"
#include "api/public/staging.h"
#include "api/tree.h"
#include "graph/linkage.h"
#include "metric/check.h"

static fb_status write_clusters(const fb_trained *trained, int32_t *clusters, fb_staging *staging)
{
    clusters = fb_stage_output(staging, clusters, trained->rows.rows, sizeof *clusters);
    if (clusters)
        memcpy(clusters, trained->labels, trained->rows.rows * sizeof *clusters);
    return staging->status;
}

fb_status fb_cluster(const char *method, const char *params, fb_matrix rows, fb_keeping keeping,
                     int32_t *clusters, fb_model **model, fb_context *context, fb_error *error)
{
    if (model)
        *model = NULL;
    FB_REFUSE_NULL(clusters, error);
    fb_request request;
    FB_TRY(fb_request_read(&request, method, params, context, error));
    FB_TRY(fb_tree_check(request.method, error));
    if (!request.params.algorithm)
        return FB_FAIL(error, FB_INVALID,
                       "the parameters must set algorithm: opf, hdbscan or single");
    const fb_training data = {.rows = rows, .keeping = model ? keeping : FB_BORROW_ROWS};
    fb_model *fitted;
    FB_TRY(fb_request_fit(&request, &data, &fitted, error));
    fb_staging staging = fb_staging_begin(request.method, request.context, error);
    const fb_status status =
        fb_staging_end(&staging, write_clusters(&fitted->trained, clusters, &staging));
    if (status == FB_OK && model)
        *model = fitted;
    else
        fb_model_free(fitted);
    return status;
}

static fb_status find_tree(const fb_request *request, fb_matrix rows, fb_edge *edges,
                           double *linkage, fb_staging *staging)
{
    const size_t count = rows.rows - 1;
    if (!fb_works_in_place(request->method, &request->params))
        rows = fb_stage_rows(staging, rows);
    edges = edges ? fb_stage_output(staging, edges, count, sizeof *edges)
                  : fb_arena_alloc(&staging->arena, count, sizeof *edges);
    linkage = fb_stage_output(staging, linkage, count, FB_LINKAGE_COLUMNS * sizeof *linkage);
    FB_TRY(staging->status);
    if (!edges)
        return FB_OUT_OF_MEMORY(staging->error);
    FB_TRY(fb_tree_find(request->method, &request->params, rows, edges, request->context,
                        staging->error));
    const fb_metric *metric = &fb_metrics[request->params.metric];
    return linkage ? fb_linkage_matrix(metric, edges, rows.rows, linkage, staging->error) : FB_OK;
}

fb_status fb_tree(const char *method, const char *params, fb_matrix rows, fb_edge *edges,
                  double *linkage, fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(rows.values, error);
    fb_request request;
    FB_TRY(fb_request_read(&request, method, params, context, error));
    FB_TRY(fb_check_shape(rows, NULL, error));
    fb_staging staging = fb_staging_begin(request.method, request.context, error);
    return fb_staging_end(&staging, find_tree(&request, rows, edges, linkage, &staging));
}
