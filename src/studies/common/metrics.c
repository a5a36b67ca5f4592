#include "studies/common/metrics.h"

#include "data/distances.h"
#include "metric/check.h"

fb_status fb_source_fit_metrics(const fb_source *source, fb_data_options *options, fb_error *error)
{
    options->metric_unset = !fb_section_find(&source->experiment, "metric");
    const unsigned precomputed = 1U << FB_METRIC_precomputed;
    if (!(source->metrics & precomputed))
        return FB_OK;
    const fb_status status =
        source->metrics == precomputed
            ? fb_data_expect_distances(options, error)
            : FB_FAIL(error, FB_INVALID,
                      "some methods read this set as a precomputed matrix, and some as features; "
                      "set `metric = precomputed` in the data set's section alone");
    if (status != FB_OK)
        fb_error_prefix(error, "%s", source->section.origin);
    return status;
}

fb_status fb_source_check_rows(const fb_source *source, const fb_dataset *data,
                               const fb_dataset *test, fb_error *error)
{
    const fb_matrix queries = fb_dataset_matrix(test);
    for (const fb_metric *metric = fb_metrics; metric < fb_metrics + FB_METRIC_COUNT; metric++) {
        if (source->metrics >> metric->id & 1)
            FB_TRY(fb_check_rows(metric, fb_dataset_matrix(data), test->rows ? &queries : NULL,
                                 error));
    }
    return FB_OK;
}
