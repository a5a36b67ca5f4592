#include "report/results/shown_measure.h"

#include "report/results/marks.h"
#include "report/results/summary.h"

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
        shown.timed = !shown.fraction && !measure->tested && measure->quantity != FB_BYTES;
    } else {
        shown.index = fb_find_speedup(results, column);
        if (shown.index == results->speedup_count)
            return (fb_shown_measure){0};
        shown.speedup = &results->view->speedups[shown.index];
        shown.label = shown.speedup->label;
        shown.timed = true;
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

unsigned fb_shown_measure_caveats(const fb_results *results, const fb_shown_measure *shown,
                                  const fb_group *group)
{
    const size_t rounds = fb_shown_measure_estimate(shown, group)->count;
    const fb_group *other =
        shown->speedup ? fb_speedup_partner(results, group, shown->speedup) : NULL;
    return fb_group_caveats(group, rounds, shown->timed) |
           (other ? fb_group_caveats(other, rounds, true) : 0);
}

const char *fb_shown_measure_marked(const fb_results *results, const fb_shown_measure *shown,
                                    const fb_group *group, fb_strings *notes)
{
    fb_arena *arena = results->arena;
    const char *text = fb_shown_measure_text(arena, shown, group);
    if (shown->speedup && fb_shown_measure_misleads(results, shown, group)) {
        fb_strings_include(arena, notes, fb_words(arena, "† %s", shown->speedup->caveat));
        text = fb_words(arena, "%s †", text);
    }
    return fb_marked(arena, text, fb_shown_measure_caveats(results, shown, group), notes);
}

bool fb_shown_measure_exists(const fb_results *results, const fb_shown_measure *shown,
                             const fb_group_grid *grid)
{
    const fb_group *groups = grid ? grid->groups : results->groups;
    for (size_t i = 0; i < (grid ? grid->group_count : results->group_count); i++) {
        if (fb_shown_measure_estimate(shown, &groups[i])->count)
            return true;
    }
    return false;
}

fb_mark fb_ratio_mark(const fb_estimate *ratio)
{
    const double factor = ratio->count > 1 ? ratio->sd : 1;
    return (fb_mark){.y = ratio->mean, .low = ratio->mean / factor, .high = ratio->mean * factor};
}

/* A bar is one standard deviation each way, but stops at 100%, and short of the zero that a
 * logarithmic axis cannot reach. */
static fb_mark mean_mark(const fb_shown_measure *shown, const fb_estimate *estimate)
{
    double low = estimate->mean, high = estimate->mean;
    if (estimate->count > 1) {
        low = fmax(low - estimate->sd, fmin(estimate->least, low / 2));
        high = fmin(high + estimate->sd, shown->fraction ? 1 : INFINITY);
    }
    return (fb_mark){.y = estimate->mean * shown->factor,
                     .low = low * shown->factor,
                     .high = high * shown->factor};
}

fb_mark fb_shown_measure_mark(const fb_results *results, const fb_shown_measure *shown,
                              const fb_group *group)
{
    const fb_estimate *estimate = fb_shown_measure_estimate(shown, group);
    fb_mark mark = shown->speedup ? fb_ratio_mark(estimate) : mean_mark(shown, estimate);
    mark.caveats = fb_shown_measure_caveats(results, shown, group);
    return mark;
}

bool fb_shown_measure_misleads(const fb_results *results, const fb_shown_measure *shown,
                               const fb_group *group)
{
    if (!shown->speedup || !shown->speedup->caveat || !group->speedups[shown->index].count)
        return false;
    const fb_group *baseline = fb_speedup_partner(results, group, shown->speedup);
    return fb_learners_differ(fb_results_text(results, group->rows[0], "algorithm"),
                              fb_results_text(results, baseline->rows[0], "algorithm"));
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
