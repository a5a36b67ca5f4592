#include "metric/metric.h"

#define DESCRIBE(id, name, bounds, summary) {FB_METRIC_##id, (name), (bounds), (summary)},

const fb_metric fb_metrics[FB_METRIC_COUNT] = {FB_METRICS(DESCRIBE)};
