#include "api/public/queries.h"

#include "metric/check.h"

fb_status fb_prepare_queries(const fb_model *model, fb_matrix *queries, fb_staging *staging)
{
    const fb_trained *trained = &model->trained;
    FB_TRY(fb_check_shape(trained->rows, queries, staging->error));
    const bool rescales = fb_model_rescales(model);
    if (rescales || !fb_works_in_place(trained->method, &trained->params))
        *queries = fb_stage_rows(staging, *queries);
    if (!rescales || staging->status != FB_OK)
        return staging->status;

    float *values =
        fb_arena_alloc(&staging->arena, queries->rows, queries->features * sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(staging->error);
    for (size_t i = 0; i < queries->rows * queries->features; i++)
        values[i] = (float)(queries->values[i] / model->encoding->divide);
    fb_scaler_apply(&model->encoding->scaler, values, queries->rows);
    queries->values = values;
    return FB_OK;
}
