#include "api/public/contexts.h"
#include "api/public/queries.h"
#include "api/public/request.h"
#include "api/search.h"
#include "learners/neighbors/recall.h"

/* An index is a model of neighbours that needs no labels. */
struct fb_knn_index {
    fb_model model;
};

static fb_status build(const fb_request *request, fb_matrix rows, fb_keeping keeping,
                       fb_knn_index **index, fb_error *error)
{
    fb_model *model;
    FB_TRY(
        fb_request_fit(request, &(fb_training){.rows = rows, .keeping = keeping}, &model, error));
    *index = (fb_knn_index *)model;
    return FB_OK;
}

fb_status fb_knn_build(const char *method, const char *params, fb_matrix rows, fb_keeping keeping,
                       fb_knn_index **index, fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(index, error);
    *index = NULL;
    fb_request request;
    FB_TRY(fb_request_read(&request, method, params, context, error));
    FB_TRY(fb_search_method_find(method, &request.method, error));
    return build(&request, rows, keeping, index, error);
}

static fb_status search(const fb_model *model, const fb_matrix *queries, size_t k,
                        fb_neighbor *found, fb_staging *staging)
{
    fb_trained trained = model->trained;
    trained.params.k = k;
    fb_matrix asked = queries ? *queries : trained.rows;
    if (queries)
        FB_TRY(fb_prepare_queries(model, &asked, staging));
    if (trained.copies.starts || !fb_works_in_place(trained.method, &trained.params))
        found = fb_stage_output(staging, found, asked.rows, k * sizeof *found);
    FB_TRY(staging->status);
    return fb_trained_search(&trained, queries ? &asked : NULL, found, staging->context,
                             staging->error);
}

fb_status fb_knn_search(const fb_knn_index *index, const fb_matrix *queries, size_t k,
                        fb_neighbor *found, fb_context *context, fb_error *error)
{
    FB_REFUSE_NULL(index, error);
    if (queries && queries->rows == 0)
        return FB_OK;
    if (queries)
        FB_REFUSE_NULL(queries->values, error);
    FB_REFUSE_NULL(found, error);
    const fb_model *model = &index->model;
    if (model->unusable.status != FB_OK)
        return FB_FAIL(error, model->unusable.status, "%s", model->unusable.message);
    FB_TRY(fb_search_check(model->trained.rows, queries, k, error));
    fb_staging staging = fb_staging_begin(model->trained.method, fb_context_enter(context), error);
    return fb_staging_end(&staging, search(model, queries, k, found, &staging));
}

fb_matrix fb_knn_rows(const fb_knn_index *index)
{
    return index ? index->model.trained.rows : (fb_matrix){0};
}

void fb_knn_free(fb_knn_index *index)
{
    fb_model_free((fb_model *)index);
}

const fb_knn_index *fb_model_index(const fb_model *model)
{
    const bool searches = model && fb_trained_can(&model->trained, FB_FINDS_NEIGHBORS);
    return searches ? (const fb_knn_index *)model : NULL;
}

/* Here the queries are known in advance, so the recall is theirs and not the graph's. */
static fb_status reach_recall(fb_model *model, double recall, const fb_matrix *queries,
                              fb_error *error)
{
    fb_staging staging = fb_staging_begin(model->trained.method, fb_thread_context(), error);
    fb_matrix asked = queries ? *queries : model->trained.rows;
    fb_status status = fb_prepare_queries(model, &asked, &staging);
    if (status == FB_OK)
        status = fb_recall_reach(&model->trained, recall, queries ? &asked : NULL, staging.context,
                                 error);
    return fb_staging_end(&staging, status);
}

fb_status fb_neighbors(const char *method, const char *params, fb_matrix base,
                       const fb_matrix *queries, size_t k, fb_neighbor *found, fb_error *error)
{
    if (queries && queries->rows == 0)
        return FB_OK;
    FB_REFUSE_NULL(method, error);
    FB_REFUSE_NULL(base.values, error);
    FB_REFUSE_NULL(found, error);
    fb_request request = {.params = fb_params_default(), .context = fb_thread_context()};
    request.params.k = k;
    FB_TRY(fb_search_method_find(method, &request.method, error));
    FB_TRY(fb_search_check(base, queries, k, error));
    FB_TRY(fb_read_params(request.method, &request.params, params, error));
    if (request.params.k != k)
        return FB_FAIL(error, FB_INVALID, "the parameters set another k than the argument, %zu", k);
    const double recall = request.params.recall;
    request.params.recall = 0;
    fb_knn_index *index;
    FB_TRY(build(&request, base, FB_BORROW_ROWS, &index, error));
    fb_status status = recall > 0 ? reach_recall(&index->model, recall, queries, error) : FB_OK;
    if (status == FB_OK)
        status = fb_knn_search(index, queries, k, found, NULL, error);
    fb_knn_free(index);
    return status;
}
