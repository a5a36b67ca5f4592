#include "metric/metric.h"

#define DESCRIBE(id, name, form, add, finish, traits, summary)                                     \
    {FB_METRIC_##id, (name), (form), (traits), (summary)},

const fb_metric fb_metrics[FB_METRIC_COUNT] = {FB_METRICS(DESCRIBE)};

const char *fb_metric_name(size_t id)
{
    return id < FB_METRIC_COUNT ? fb_metrics[id].name : NULL;
}
