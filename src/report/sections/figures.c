/* The figures that a study declares, drawn from a data set's estimates. */
#include "report/sections/figures.h"

#include "report/results/planned.h"
#include "report/results/sweeps.h"
#include "report/sections/common.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One figure on its way to a chart. */
typedef struct {
    const fb_results *results;
    const fb_group_grid *grid;
    const fb_figure *figure;
    fb_palette *palette;
    const char *fixed[FB_MAX_AXES]; /* the value that an axis is held at, or NULL */
    bool varies[FB_MAX_AXES];       /* in this data set */
    fb_chart chart;
    unsigned caveats; /* of its points */
    bool scored;      /* it shows the score */
} drawing;

static bool is_shown(const drawing *work, const fb_group *group)
{
    for (size_t axis = 0; axis < work->results->axis_count; axis++) {
        if (work->fixed[axis] && strcmp(work->fixed[axis], group->axes[axis]) != 0)
            return false;
    }
    return true;
}

/* `x` is the number of axes if the panel's x is a measure. */
static size_t series_of(drawing *work, const fb_group *group, size_t x)
{
    const fb_results *results = work->results;
    const char *name = x < results->axis_count
                           ? group->variant
                           : fb_variant_without_sweep(results->arena, work->grid, group);
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (axis != x && work->varies[axis] && !work->fixed[axis] && *group->axes[axis])
            name = fb_words(results->arena, "%s, %s=%s", name, results->view->axes[axis].column,
                            group->axes[axis]);
    }
    const size_t style = fb_palette_style(work->palette, group->method, name);
    if (work->figure->name_hardware && *group->device)
        name = fb_words(results->arena, "%s (%s)", name, group->device);
    return fb_chart_series(&work->chart, name, style);
}

/* Fixes the panel's pinned axes, and returns them in words. */
static const char *apply_pins(drawing *work, const fb_panel *spec)
{
    const fb_results *results = work->results;
    const char *words = "";
    for (size_t i = 0; i < FB_MAX_PINS && spec->pins[i].axis; i++) {
        const size_t axis = fb_find_axis(results, spec->pins[i].axis);
        if (axis == results->axis_count)
            continue;
        const fb_strings values = fb_axis_values(results, work->grid, axis);
        const char *largest = values.count ? values.items[values.count - 1] : "";
        work->fixed[axis] = spec->pins[i].value ? spec->pins[i].value : largest;
        if (*work->fixed[axis])
            words =
                fb_words(results->arena, "%s, %s=%s", words, spec->pins[i].axis, work->fixed[axis]);
    }
    return words;
}

/* An axis that the data set does not use gives way to the first that it does. */
static size_t x_axis(const drawing *work, const fb_panel *spec)
{
    const size_t axes = work->results->axis_count, named = fb_find_axis(work->results, spec->x);
    const fb_group *last = work->grid->places[work->grid->place_count - 1];
    for (size_t axis = 0; named < axes && !*last->axes[named] && axis < axes; axis++) {
        if (*last->axes[axis] && !work->fixed[axis])
            return axis;
    }
    return named;
}

static void add_points(drawing *work, const fb_panel *spec, const fb_shown_measure *y,
                       fb_chart_panel *panel)
{
    const fb_results *results = work->results;
    const size_t axis = x_axis(work, spec);
    const fb_shown_measure x = fb_shown_measure_find(results, spec->x);
    panel->x.settings = axis < results->axis_count;
    panel->x.label = panel->x.settings ? fb_axis_heading(results, axis) : x.heading;
    panel->x.fraction = x.fraction;
    if (panel->x.settings)
        panel->x.stops = fb_planned_values(results, work->grid, axis, &panel->x.stop_count);
    for (size_t i = 0; i < work->grid->group_count && (panel->x.settings || x.column); i++) {
        const fb_group *group = &work->grid->groups[i];
        if (!is_shown(work, group) || (panel->x.settings && !*group->axes[axis]))
            continue;
        if (y->speedup && fb_shown_measure_misleads(results, y, group)) {
            fb_strings_include(results->arena, &work->chart.notes,
                               fb_words(results->arena,
                                        "%s is drawn only for methods that learn what %s does. %s",
                                        y->label, results->baseline, y->speedup->caveat));
            continue;
        }
        fb_mark mark = fb_shown_measure_mark(results, y, group);
        mark.x = panel->x.settings ? strtod(group->axes[axis], NULL)
                                   : fb_shown_measure_estimate(&x, group)->mean * x.factor;
        if (!isfinite(mark.x) || !isfinite(mark.y) || !isfinite(mark.high))
            continue;
        if (!panel->x.settings)
            mark.caveats |= fb_shown_measure_caveats(results, &x, group);
        work->caveats |= mark.caveats;
        mark.series = series_of(work, group, axis);
        fb_chart_add_point(&work->chart, panel, mark);
        if (mark.high > mark.low)
            fb_strings_include(
                results->arena, &work->chart.notes,
                "Points are means over the rounds, and bars one standard deviation.");
    }
}

/* Whether the panel would show a single point of a sweep along the axis that it pins. */
static bool cuts_across_the_sweep(const drawing *work, const fb_panel *spec)
{
    const size_t axes = work->results->axis_count, x = fb_find_axis(work->results, spec->x);
    for (size_t i = 0; x < axes && !work->varies[x] && i < FB_MAX_PINS && spec->pins[i].axis; i++) {
        const size_t pinned = fb_find_axis(work->results, spec->pins[i].axis);
        if (pinned < axes && work->varies[pinned])
            return true;
    }
    return false;
}

/* A baseline that ran alone has only its speed-up over itself. */
static bool says_something(const fb_chart_panel *panel)
{
    for (size_t i = 0; i < panel->point_count; i++) {
        if (!panel->ratio || panel->points[i].y != 1 ||
            panel->points[i].series != panel->points[0].series)
            return true;
    }
    return false;
}

static void add_panel(drawing *work, const fb_panel *spec)
{
    const fb_results *results = work->results;
    const size_t measure = fb_find_measure(results, spec->y);
    /* The study's first score stands for whichever was chosen. */
    const bool score = measure == fb_first_score(results) && *results->score;
    const fb_shown_measure y = fb_shown_measure_find(results, score ? results->score : spec->y);
    if (!y.column || cuts_across_the_sweep(work, spec))
        return;
    const char *unpinned[FB_MAX_AXES];
    memcpy(unpinned, work->fixed, sizeof unpinned);
    fb_chart_panel panel = {.title =
                                fb_words(results->arena, "%s%s", y.label, apply_pins(work, spec)),
                            .x = {.scale = spec->x_scale},
                            .y = {y.heading, spec->y_scale, .fraction = y.fraction, .score = score},
                            .ratio = y.speedup != NULL};
    if (y.speedup && !y.speedup->efficiency)
        panel.y.label =
            fb_words(results->arena, "Over %s (×)", fb_shown_measure_reference(results, &y));
    add_points(work, spec, &y, &panel);
    memcpy(work->fixed, unpinned, sizeof unpinned);
    if (!says_something(&panel))
        return;
    work->chart.panels[work->chart.panel_count++] = panel;
    work->scored |= score;
    if (*fb_shown_measure_footnote(results, &y))
        fb_strings_include(results->arena, &work->chart.notes,
                           fb_shown_measure_footnote(results, &y));
}

static void note_missing_cells(drawing *work)
{
    const fb_results *results = work->results;
    fb_strings missing = {0};
    for (size_t method = 0; method < results->methods.count; method++) {
        size_t cells[FB_STATUS_COUNT] = {0};
        for (size_t i = 0; i < work->grid->group_count; i++) {
            const fb_group *group = &work->grid->groups[i];
            if (group->method_order != method || !is_shown(work, group))
                continue;
            for (size_t status = 0; status < FB_STATUS_COUNT; status++)
                cells[status] += group->cells[status];
        }
        const char *trouble = fb_describe_trouble(results->arena, cells);
        if (*trouble)
            fb_strings_add(
                results->arena, &missing,
                fb_words(results->arena, "%s (%s)", results->methods.items[method], trouble));
    }
    if (missing.count)
        fb_strings_add(results->arena, &work->chart.notes,
                       fb_words(results->arena, "Cells left out: %s.",
                                fb_strings_join(results->arena, &missing, "; ")));
}

static void start_chart(drawing *work, const char *split_value)
{
    fb_arena *arena = work->results->arena;
    const fb_figure *figure = work->figure;
    const char *name =
        fb_words(arena, "%s-%s", figure->name, fb_words_file_name(arena, work->grid->dataset));
    const char *title = fb_dataset_title(work->results, work->grid->dataset);
    const char *number = fb_results_fact(work->results, "dataset.%s.figure", work->grid->dataset);
    if (*number && figure == work->results->view->figures)
        title = fb_words(arena, "Figure %s. %s", number, title);
    if (figure->title)
        title = fb_words(arena, "%s: %s", title, figure->title);
    if (split_value) {
        name = fb_words(arena, "%s-%s-%s", name, figure->split,
                        fb_words_file_name(arena, split_value));
        title = fb_words(arena, "%s, %s=%s", title, figure->split, split_value);
    }
    work->chart = (fb_chart){.arena = arena, .name = name, .title = title};
}

/* Names the one setting that all the points have, if they do. */
static void spread_series(drawing *work)
{
    const fb_results *results = work->results;
    const size_t axis = x_axis(work, &work->figure->panels[0]);
    if (work->chart.panel_count == 0 || axis == results->axis_count)
        return;
    fb_group place = *work->grid->groups;
    for (size_t i = 0; i < results->axis_count; i++)
        place.axes[i] =
            i == axis ? fb_words(results->arena, "%.10g", work->chart.panels[0].points[0].x) : "";
    fb_chart_spread(&work->chart, fb_describe_place(results, &place));
}

static fb_chart make_chart(drawing *work, const char *split_value)
{
    start_chart(work, split_value);
    work->caveats = 0;
    for (size_t i = 0; i < FB_MAX_PANELS && work->figure->panels[i].x; i++)
        add_panel(work, &work->figure->panels[i]);
    spread_series(work);
    fb_note_caveats(work->results->arena, work->caveats, &work->chart.notes);
    note_missing_cells(work);
    if (work->scored)
        fb_note_ties(work->results, work->grid, &work->chart.notes);
    fb_note_circumstances(work->results, work->grid, &work->chart.notes);
    return work->chart;
}

size_t fb_declared_charts(fb_report *report, fb_chart **charts)
{
    const fb_results *results = report->results;
    size_t count = 0, capacity = 0;
    *charts = NULL;
    for (size_t i = 0; i < FB_MAX_FIGURES && results->view->figures[i].name; i++) {
        drawing work = {results, report->grid, &results->view->figures[i],
                        .palette = &report->palette};
        for (size_t axis = 0; axis < results->axis_count; axis++)
            work.varies[axis] = fb_axis_values(results, work.grid, axis).count > 1;
        const size_t x = fb_find_axis(results, work.figure->panels[0].x);
        if (work.figure->swept && x < results->axis_count && !work.varies[x])
            continue;
        const size_t split =
            work.figure->split ? fb_find_axis(results, work.figure->split) : results->axis_count;
        const fb_strings values = split < results->axis_count
                                      ? fb_axis_values(results, work.grid, split)
                                      : (fb_strings){0};
        for (size_t value = 0; value < fb_max_size(values.count, 1); value++) {
            if (values.count)
                work.fixed[split] = values.items[value];
            if (fb_arena_reserve(results->arena, charts, &capacity, count + 1, sizeof **charts))
                (*charts)[count++] = make_chart(&work, values.count ? values.items[value] : NULL);
        }
    }
    return count;
}

void fb_add_figures(fb_report *report)
{
    fb_chart *charts;
    const size_t count = fb_declared_charts(report, &charts);
    for (size_t i = 0; i < count; i++)
        fb_document_add_chart(report->document, &charts[i]);
}
