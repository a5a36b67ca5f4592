#include "report/render/ticks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LOG_FROM_FACTOR = 20;
static const double MARGIN = 0.06; /* of the range, left free at each end */

typedef struct {
    double least, most;
} extent;

static void widen(extent *range, double value)
{
    range->least = fmin(range->least, value);
    range->most = fmax(range->most, value);
}

static bool is_log(fb_axis_scale scale, extent range)
{
    if (range.least <= 0 || scale == FB_SCALE_LINEAR)
        return false;
    return scale == FB_SCALE_LOG || range.most > LOG_FROM_FACTOR * range.least;
}

static fb_ruler span(const fb_chart_axis *axis, bool log, extent range)
{
    if (log) {
        const double factor = fmax(pow(range.most / range.least, MARGIN), 1.05);
        return (fb_ruler){true, range.least / factor, range.most * factor, "", 0};
    }
    double margin = MARGIN * (range.most - range.least);
    if (margin <= 1e-9 * fabs(range.most))
        margin = axis->fraction || range.most == 0 ? 1 : 0.1 * fabs(range.most);
    const double from = range.least - margin;
    if (axis->fraction && range.most >= 100)
        margin = MARGIN * (range.most - from);
    return (fb_ruler){false, range.least >= 0 ? fmax(from, 0) : from, range.most + margin, "", 0};
}

/* An empty label makes a minor tick. */
static void add_tick(fb_arena *arena, fb_strings *ticks, const char *label, double value)
{
    fb_strings_add(arena, ticks,
                   fb_words(arena, "\"%s\" %.10g%s", label, value, *label ? "" : " 1"));
}

static const char *plain_label(fb_arena *arena, double value)
{
    if (value >= 1e6 && fmod(value, 1e5) == 0)
        return fb_words(arena, "%gM", value / 1e6);
    if (value >= 1e4 && fmod(value, 1e3) == 0)
        return fb_words(arena, "%gk", value / 1e3);
    if (value > 0 && value < 1e-4) {
        const char *digits = fb_words(arena, "%.*f", fb_decimals(value, 2), value);
        const size_t length = strlen(digits);
        return fb_words(arena, "%.*s", (int)length - (length && digits[length - 1] == '0'), digits);
    }
    return fb_words(arena, "%.10g", value);
}

double fb_round_step(double rough)
{
    const double decade = pow(10, floor(log10(rough)));
    return (rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10) * decade;
}

static void linear_ticks(fb_arena *arena, const fb_chart_axis *axis, const fb_ruler *ruler,
                         int most, fb_strings *ticks)
{
    const double step = fb_round_step((ruler->to - ruler->from) / most);
    const double first = ceil(ruler->from / step);
    for (int i = 0; (first + i) * step <= ruler->to; i++) {
        const double value = (first + i) * step;
        const char *label = step >= 1e4 ? plain_label(arena, value)
                                        : fb_words(arena, "%.*f", fb_decimals(step, 1), value);
        if (!axis->fraction || value < 100 + step / 2)
            add_tick(arena, ticks, label, value);
    }
}

/* Each `thinning` leaves out more labels: first all but the powers of ten, then some of those. */
static void log_ticks(fb_arena *arena, const fb_ruler *ruler, int thinning, fb_strings *ticks)
{
    const double decades = log10(ruler->to / ruler->from);
    const bool powers = decades > 2.5 && (ruler->from < 1e-3 || ruler->to > 1e5);
    for (int power = (int)floor(log10(ruler->from)); power <= log10(ruler->to); power++) {
        for (int digit = 1; digit <= 9; digit++) {
            const double value = digit * pow(10, power);
            const char *label = "";
            const bool decade = digit == 1 && (thinning < 2 || power % thinning == 0);
            if (decade && powers)
                label = fb_words(arena, "10^{%d}", power);
            else if (decade || (!thinning && decades <= 2.5 && (digit == 2 || digit == 5)))
                label = plain_label(arena, value);
            if (value >= ruler->from && value <= ruler->to)
                add_tick(arena, ticks, label, value);
        }
    }
}

static double place(const fb_ruler *ruler, double value)
{
    if (ruler->log)
        return log(value / ruler->from) / log(ruler->to / ruler->from);
    return (value - ruler->from) / (ruler->to - ruler->from);
}

/* A tick at every x. False, with none, if their labels would touch. */
static bool setting_ticks(fb_arena *arena, const fb_chart_panel *panel, const fb_ruler *ruler,
                          double room, fb_strings *ticks)
{
    double previous = -INFINITY, free_from = -INFINITY;
    for (;;) {
        double value = INFINITY;
        for (size_t i = 0; i < panel->point_count; i++) {
            if (panel->points[i].x > previous)
                value = fmin(value, panel->points[i].x);
        }
        if (isinf(value))
            return true;
        const char *label = plain_label(arena, value);
        const double centre = place(ruler, value) * room;
        const double half = ((double)fb_words_width(label) + 0.5) / 2;
        if (centre - half < free_from) {
            ticks->count = 0;
            return false;
        }
        add_tick(arena, ticks, label, value);
        free_from = centre + half;
        previous = value;
    }
}

static size_t label_width(const char *tick)
{
    return strcspn(tick + 1, "\"") - (strchr(tick, '^') ? strlen("^{}") : 0);
}

/* Round ticks, as many as fit beside each other in `room` digits, but at least two. */
static fb_strings round_ticks(fb_arena *arena, const fb_chart_axis *axis, const fb_ruler *ruler,
                              double room)
{
    enum { MOST_TICKS = 9 };
    fb_strings kept = {0};
    for (int thinning = 0; thinning < MOST_TICKS - 1 && !arena->failed; thinning++) {
        fb_strings ticks = {0};
        if (ruler->log && ruler->to > 5 * ruler->from)
            log_ticks(arena, ruler, thinning, &ticks);
        else
            linear_ticks(arena, axis, ruler, MOST_TICKS - thinning, &ticks);
        size_t labels = 0, needed = 0;
        for (size_t i = 0; i < ticks.count && !arena->failed; i++) {
            const size_t width = label_width(ticks.items[i]);
            labels += width > 0;
            needed += width ? width + 2 : 0;
        }
        if (thinning && labels < 2)
            break;
        kept = ticks;
        if ((double)needed <= room)
            break;
    }
    return kept;
}

static fb_ruler finish(fb_arena *arena, fb_ruler ruler, fb_strings ticks)
{
    for (size_t i = 0; i < ticks.count && !arena->failed; i++)
        ruler.width = fb_max_size(ruler.width, label_width(ticks.items[i]));
    ruler.ticks = fb_words(arena, "(%s)", fb_strings_join(arena, &ticks, ", "));
    return ruler;
}

fb_ruler fb_ruler_x(fb_arena *arena, const fb_chart_panel *panel, double room)
{
    if (panel->x.names.count)
        return (fb_ruler){false, -0.5, (double)panel->x.names.count - 0.5, "()", 0};
    extent range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < panel->point_count; i++)
        widen(&range, panel->points[i].x);
    const bool log = !panel->x.fraction && is_log(panel->x.scale, range);
    const fb_ruler ruler = span(&panel->x, log, range);
    fb_strings ticks = {0};
    if (!panel->x.settings || !setting_ticks(arena, panel, &ruler, room, &ticks))
        ticks = round_ticks(arena, &panel->x, &ruler, room);
    return finish(arena, ruler, ticks);
}

fb_ruler fb_ruler_y(fb_arena *arena, const fb_chart_panel *panel)
{
    extent range = {INFINITY, -INFINITY};
    if (panel->ratio)
        widen(&range, 1);
    for (size_t i = 0; i < panel->point_count; i++)
        widen(&range, panel->points[i].y);
    const bool log = !panel->y.fraction && !panel->y.score && is_log(panel->y.scale, range);
    for (size_t i = 0; i < panel->point_count; i++) {
        widen(&range, panel->points[i].high);
        if (!log || panel->points[i].low > 0)
            widen(&range, panel->points[i].low);
    }
    /* A linear axis of times or ratios starts at zero, so that noise does not look like a trend. */
    if (!log && !panel->y.fraction && !panel->y.score)
        widen(&range, 0);
    const fb_ruler ruler = span(&panel->y, log, range);
    return finish(arena, ruler, round_ticks(arena, &panel->y, &ruler, INFINITY));
}
