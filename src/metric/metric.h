/* How near two rows are. A new metric is a header with its formula, and a row in FB_METRICS. */
#ifndef FB_METRIC_METRIC_H
#define FB_METRIC_METRIC_H

#include "metric/euclidean.h"

/* The lower bounds that are proven for a metric. With none, an engine measures every pair. */
enum {
    FB_BOUND_PRODUCT = 1 << 0, /* a rounded matrix product */
    FB_BOUND_BOX = 1 << 1      /* the distance to a bounding box */
};

/* ROW(identifier, name, bounds, summary). The formula is fb_IDENTIFIER, and is never negative. */
#define FB_METRICS(ROW)                                                                            \
    ROW(euclidean, "euclidean", FB_BOUND_PRODUCT | FB_BOUND_BOX, "the sum of squared differences")

#define FB_METRIC_ID(id, ...) FB_METRIC_##id,
typedef enum { FB_METRICS(FB_METRIC_ID) FB_METRIC_COUNT } fb_metric_id;

typedef struct {
    fb_metric_id id; /* a kernel takes it as a constant, never as a call per pair */
    const char *name;
    unsigned bounds;
    const char *summary;
} fb_metric;

extern const fb_metric fb_metrics[FB_METRIC_COUNT];

#define FB_EUCLIDEAN (&fb_metrics[FB_METRIC_euclidean])

#define FB_METRIC_CASE(id, ...)                                                                    \
    case FB_METRIC_##id:                                                                           \
        return fb_##id(a, b, features);

/* The definition, which every exact method matches bit for bit. */
FB_FORMULA float fb_distance(fb_metric_id metric, const float *a, const float *b, size_t features)
{
    switch (metric) {
        FB_METRICS(FB_METRIC_CASE)
    default:
        return 0;
    }
}

#endif
