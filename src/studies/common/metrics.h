/* The metrics under which a study's methods meet a data set. */
#ifndef FB_STUDIES_COMMON_METRICS_H
#define FB_STUDIES_COMMON_METRICS_H

#include "data/dataset.h"
#include "data/options.h"
#include "studies/study.h"

#define FB_METRIC_KEY                                                                              \
    {                                                                                              \
        "metric", "the metrics to sweep, for each method that names none of its own",              \
            FB_TEXT("NAMES"), .choice = fb_metric_name                                             \
    }

/* Makes `options` read a matrix of distances, if that is what the methods want. */
fb_status fb_source_fit_metrics(const fb_source *source, fb_data_options *options, fb_error *error);

/* Refuses rows that any of the methods could not measure. `test` may have none. */
fb_status fb_source_check_rows(const fb_source *source, const fb_dataset *data,
                               const fb_dataset *test, fb_error *error);

#endif
