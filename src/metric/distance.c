#include "metric/distance.h"

FB_FORMULA float as_given(fb_metric_id metric, const float *a, const float *b, size_t features)
{
    const fb_form form = fb_form_of(metric);
    const double total_a = fb_row_total(form, a, features);
    const double total_b = fb_row_total(form, b, features);
    float sum = 0;
    for (size_t f = 0; f < features; f++)
        sum = fb_add(metric, sum, fb_term_of(form, a[f], total_a), fb_term_of(form, b[f], total_b));
    return fb_finish(metric, sum, fb_tail_of(form, total_a), fb_tail_of(form, total_b));
}

typedef float formula(const float *a, const float *b, size_t width);

#define DEFINE(id, ...)                                                                            \
    static float given_##id(const float *a, const float *b, size_t width)                          \
    {                                                                                              \
        return as_given(FB_METRIC_##id, a, b, width);                                              \
    }                                                                                              \
    static float prepared_##id(const float *a, const float *b, size_t width)                       \
    {                                                                                              \
        return fb_prepared_distance(FB_METRIC_##id, a, b, width);                                  \
    }
#define LIST(id, ...) {given_##id, prepared_##id},

FB_FORMULAS(DEFINE)

static const struct {
    formula *given, *prepared;
} formulas[] = {FB_FORMULAS(LIST)};

float fb_distance(fb_metric_id metric, const float *a, const float *b, size_t features)
{
    return formulas[metric].given(a, b, features);
}

float fb_measure_formula(fb_metric_id metric, const float *a, const float *b, size_t width)
{
    return formulas[metric].prepared(a, b, width);
}

float fb_distance_to(fb_metric_id metric, fb_matrix rows, const float *query, size_t row)
{
    if (fb_metrics[metric].form == FB_AS_GIVEN)
        return fb_measure_to(metric, rows, query, row);
    return fb_distance(metric, query, fb_row(rows, row), rows.features);
}

float fb_distance_between(fb_metric_id metric, fb_matrix rows, size_t a, size_t b)
{
    if (fb_metrics[metric].form == FB_AS_GIVEN)
        return fb_measure_between(metric, rows, a, b);
    return fb_distance(metric, fb_row(rows, a), fb_row(rows, b), rows.features);
}
