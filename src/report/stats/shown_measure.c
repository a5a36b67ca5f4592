#include "report/stats/shown_measure.h"

#include "report/stats/summary.h"

#include <math.h>

fb_shown_measure fb_shown_measure_find(const fb_results *results, const char *column)
{
    static const struct {
        const char *unit;
        double factor;
    } units[] = {[FB_SECONDS] = {"s", 1},
                 [FB_FRACTION] = {"%", 100},
                 [FB_BYTES] = {"MiB", 1.0 / (1 << 20)},
                 [FB_NUMBER] = {"", 1}};
    fb_shown_measure shown = {.unit = "", .factor = 1, .index = fb_find_measure(results, column)};
    if (shown.index < results->measure_count) {
        const fb_measure *measure = &results->view->measures[shown.index];
        shown.label = measure->label;
        shown.unit = units[measure->quantity].unit;
        shown.factor = units[measure->quantity].factor;
        shown.fraction = measure->quantity == FB_FRACTION;
    } else {
        shown.index = fb_find_speedup(results, column);
        if (shown.index == results->speedup_count)
            return (fb_shown_measure){0};
        shown.speedup = &results->view->speedups[shown.index];
        shown.label = shown.speedup->label;
    }
    shown.column = column;
    shown.heading =
        *shown.unit ? fb_words(results->arena, "%s (%s)", shown.label, shown.unit) : shown.label;
    return shown;
}

const fb_estimate *fb_shown_measure_estimate(const fb_shown_measure *shown, const fb_group *group)
{
    return shown->speedup ? &group->speedups[shown->index] : &group->measures[shown->index];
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

const char *fb_shown_measure_text(fb_arena *arena, const fb_shown_measure *shown,
                                  const fb_group *group)
{
    const fb_estimate *estimate = fb_shown_measure_estimate(shown, group);
    if (shown->speedup || estimate->count == 0)
        return fb_ratio_text(arena, estimate);
    const double mean = estimate->mean * shown->factor;
    const int decimals = shown->fraction ? 2 : fb_decimals(mean, 3);
    if (isnan(estimate->sd))
        return fb_words(arena, "%.*f", decimals, mean);
    return fb_words(arena, "%.*f ± %.*f", decimals, mean, decimals, estimate->sd * shown->factor);
}

fb_mark fb_ratio_mark(const fb_estimate *ratio)
{
    const double factor = ratio->count > 1 ? ratio->sd : 1;
    return (fb_mark){.y = ratio->mean, .low = ratio->mean / factor, .high = ratio->mean * factor};
}

/* A bar is one standard deviation each way, but stops at 100%, and short of the zero that a
 * logarithmic axis cannot reach. */
fb_mark fb_shown_measure_mark(const fb_shown_measure *shown, const fb_group *group)
{
    const fb_estimate *estimate = fb_shown_measure_estimate(shown, group);
    if (shown->speedup)
        return fb_ratio_mark(estimate);
    double low = estimate->mean, high = estimate->mean;
    if (estimate->count > 1) {
        low = fmax(low - estimate->sd, fmin(estimate->least, low / 2));
        high = fmin(high + estimate->sd, shown->fraction ? 1 : INFINITY);
    }
    return (fb_mark){.y = estimate->mean * shown->factor,
                     .low = low * shown->factor,
                     .high = high * shown->factor};
}

bool fb_shown_measure_misleads(const fb_results *results, const fb_shown_measure *shown,
                               const fb_group *group)
{
    if (!shown->speedup || !shown->speedup->caveat || !group->speedups[shown->index].count)
        return false;
    return fb_learners_differ(fb_variant_algorithm(results, group->variant),
                              fb_variant_algorithm(results, results->baseline));
}

const char *fb_shown_measure_reference(const fb_results *results, const fb_shown_measure *shown)
{
    if (!shown->speedup->axis)
        return results->baseline;
    return fb_words(results->arena, "%s=%s", shown->speedup->axis, shown->speedup->from);
}

const char *fb_shown_measure_footnote(const fb_results *results, const fb_shown_measure *shown)
{
    if (!shown->speedup || shown->speedup->axis)
        return "";
    return fb_baseline_footnote(results, results->baseline);
}
