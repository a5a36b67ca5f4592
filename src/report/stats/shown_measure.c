#include "report/stats/shown_measure.h"

#include "methods/method.h"
#include "report/stats/summary.h"

#include <math.h>

fb_metric fb_metric_find(const fb_results *results, const char *column)
{
    static const struct {
        const char *unit;
        double factor;
    } units[] = {[FB_SECONDS] = {"s", 1},
                 [FB_FRACTION] = {"%", 100},
                 [FB_BYTES] = {"MiB", 1.0 / (1 << 20)},
                 [FB_NUMBER] = {"", 1}};
    fb_metric metric = {.unit = "", .factor = 1, .index = fb_find_measure(results, column)};
    if (metric.index < results->measure_count) {
        const fb_measure *measure = &results->view->measures[metric.index];
        metric.label = measure->label;
        metric.unit = units[measure->quantity].unit;
        metric.factor = units[measure->quantity].factor;
        metric.fraction = measure->quantity == FB_FRACTION;
    } else {
        metric.index = fb_find_speedup(results, column);
        if (metric.index == results->speedup_count)
            return (fb_metric){0};
        metric.speedup = &results->view->speedups[metric.index];
        metric.label = metric.speedup->label;
    }
    metric.column = column;
    metric.heading = *metric.unit ? fb_words(results->arena, "%s (%s)", metric.label, metric.unit)
                                  : metric.label;
    return metric;
}

const fb_estimate *fb_metric_estimate(const fb_metric *metric, const fb_group *group)
{
    return metric->speedup ? &group->speedups[metric->index] : &group->measures[metric->index];
}

const char *fb_ratio_text(fb_arena *arena, const fb_estimate *ratio)
{
    if (ratio->count == 0)
        return "";
    const int decimals = fb_decimals(ratio->mean, 3);
    if (!(ratio->high > ratio->low))
        return fb_words(arena, "%.*f", decimals, ratio->mean);
    return fb_words(arena, "%.*f (%.*f–%.*f)", decimals, ratio->mean, decimals, ratio->low,
                    decimals, ratio->high);
}

const char *fb_metric_text(fb_arena *arena, const fb_metric *metric, const fb_group *group)
{
    const fb_estimate *estimate = fb_metric_estimate(metric, group);
    if (metric->speedup || estimate->count == 0)
        return fb_ratio_text(arena, estimate);
    const double mean = estimate->mean * metric->factor;
    const int decimals = metric->fraction ? 2 : fb_decimals(mean, 3);
    if (isnan(estimate->sd))
        return fb_words(arena, "%.*f", decimals, mean);
    return fb_words(arena, "%.*f ± %.*f", decimals, mean, decimals, estimate->sd * metric->factor);
}

bool fb_metric_misleads(const fb_results *results, const fb_metric *metric, const fb_group *group)
{
    if (!metric->speedup || !metric->speedup->caveat || !group->speedups[metric->index].count)
        return false;
    const fb_method *ours, *theirs;
    fb_error external;
    return fb_method_find(fb_variant_algorithm(results, group->variant), &ours, &external) ==
               FB_OK &&
           fb_method_find(fb_variant_algorithm(results, results->baseline), &theirs, &external) ==
               FB_OK &&
           ours->family != theirs->family;
}

const char *fb_metric_reference(const fb_results *results, const fb_metric *metric)
{
    if (!metric->speedup->axis)
        return results->baseline;
    return fb_words(results->arena, "%s=%s", metric->speedup->axis, metric->speedup->from);
}

const char *fb_metric_footnote(const fb_results *results, const fb_metric *metric)
{
    if (!metric->speedup || metric->speedup->axis)
        return "";
    return fb_baseline_footnote(results, results->baseline);
}
