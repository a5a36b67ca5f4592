#include "studies/clustering/details.h"

#include "studies/common/inputs.h"

static void write_clusters(const fb_clustered_rows *result, const int32_t *labels,
                           char *const *names, fb_text *text)
{
    fb_text_add(text, "row,true,predicted\n");
    for (size_t i = 0; i < result->rows.rows; i++) {
        const size_t row = result->numbers ? result->numbers[i] : i;
        fb_text_printf(text, "%zu,%s,%d\n", row, labels ? names[labels[row]] : "",
                       (int)result->clusters[i]);
    }
}

static void write_points(const fb_clustered_rows *result, fb_text *text)
{
    fb_text_add(text, "x,y,cluster\n");
    for (size_t i = 0; i < fb_min_size(result->rows.rows, FB_MOST_POINTS); i++) {
        const size_t row = fb_point_row(i, result->rows.rows);
        const float *values = fb_row(result->rows, row);
        fb_text_printf(text, "%.9g,%.9g,%d\n", values[0], values[1], (int)result->clusters[row]);
    }
}

fb_status fb_describe_clusters(const fb_clustered_rows *result, const fb_cell *cell,
                               const fb_part *dataset, fb_details *details, fb_error *error)
{
    if (cell->details >> FB_DETAIL_POINTS & 1 && result->rows.features == 2 &&
        cell->variant.values.metric != FB_METRIC_precomputed)
        write_points(result, &details->of[FB_DETAIL_POINTS]);
    if (!(cell->details >> FB_DETAIL_PREDICTIONS & 1))
        return FB_OK;
    fb_arena arena = {0};
    char **names = fb_parts_class_fields(dataset, &arena);
    const bool failed = arena.failed;
    if (!failed)
        write_clusters(result, fb_parts_dataset(dataset).labels, names,
                       &details->of[FB_DETAIL_PREDICTIONS]);
    fb_arena_free(&arena);
    return failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
