#include "report/sections/figures.h"

#include "report/sections/tables.h"
#include "report/stats/shown_measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One figure on its way to a chart. */
typedef struct {
    const fb_results *results;
    const char *dataset;
    const fb_figure *figure;
    fb_palette *palette;
    const char *fixed[FB_MAX_AXES]; /* the value that an axis is held at, or NULL */
    bool varies[FB_MAX_AXES];       /* in this data set */
    fb_chart chart;
} drawing;

static bool is_shown(const drawing *work, const fb_group *group)
{
    for (size_t axis = 0; axis < work->results->axis_count; axis++) {
        if (work->fixed[axis] && strcmp(work->fixed[axis], group->axes[axis]) != 0)
            return false;
    }
    return strcmp(group->dataset, work->dataset) == 0;
}

static const char *setting_name(fb_arena *arena, const char *word)
{
    return fb_words(arena, "%.*s", (int)strcspn(word, "="), word);
}

/* The parameter with the most values among the variants of a method, or "". */
static const char *swept_parameter(const drawing *work, const fb_group *of)
{
    fb_arena *arena = work->results->arena;
    fb_strings words = {0};
    for (size_t i = 0; i < work->results->group_count; i++) {
        const fb_group *group = &work->results->groups[i];
        if (group->method_order != of->method_order || group->dataset_order != of->dataset_order)
            continue;
        const fb_strings own = fb_strings_split(arena, group->variant + strlen(group->method), " ");
        for (size_t word = 0; word < own.count; word++)
            fb_strings_include(arena, &words, own.items[word]);
    }
    const char *swept = "";
    for (size_t i = 0, most = 0; i < words.count; i++) {
        const char *name = setting_name(arena, words.items[i]);
        size_t count = 0;
        for (size_t other = 0; other < words.count; other++)
            count += strncmp(words.items[other], words.items[i], strlen(name) + 1) == 0;
        if (count > most) {
            most = count;
            swept = name;
        }
    }
    return swept;
}

static const char *variant_without_sweep(const drawing *work, const fb_group *group)
{
    fb_arena *arena = work->results->arena;
    const char *swept = swept_parameter(work, group), *name = group->method;
    const fb_strings words = fb_strings_split(arena, group->variant + strlen(group->method), " ");
    for (size_t i = 0; i < words.count; i++) {
        if (strcmp(setting_name(arena, words.items[i]), swept) != 0)
            name = fb_words_join(arena, name, " ", words.items[i]);
    }
    return name;
}

/* `x` is the number of axes if the panel's x is a measure. */
static size_t series_of(drawing *work, const fb_group *group, size_t x)
{
    const fb_results *results = work->results;
    const char *name =
        x < results->axis_count ? group->variant : variant_without_sweep(work, group);
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (axis != x && work->varies[axis] && !work->fixed[axis])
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
        const fb_strings values = fb_axis_values(results, work->dataset, axis);
        const char *largest = values.count ? values.items[values.count - 1] : "";
        work->fixed[axis] = spec->pins[i].value ? spec->pins[i].value : largest;
        if (*work->fixed[axis])
            words =
                fb_words(results->arena, "%s, %s=%s", words, spec->pins[i].axis, work->fixed[axis]);
    }
    return words;
}

static void add_points(drawing *work, const fb_panel *spec, const fb_shown_measure *y,
                       fb_chart_panel *panel)
{
    const fb_results *results = work->results;
    const size_t axis = fb_find_axis(results, spec->x);
    const fb_shown_measure x = fb_shown_measure_find(results, spec->x);
    panel->x.settings = axis < results->axis_count;
    panel->x.label = panel->x.settings ? fb_axis_heading(results, axis) : x.heading;
    panel->x.fraction = x.fraction;
    for (size_t i = 0; i < results->group_count && (panel->x.settings || x.column); i++) {
        const fb_group *group = &results->groups[i];
        if (!is_shown(work, group))
            continue;
        if (y->speedup && fb_shown_measure_misleads(results, y, group)) {
            fb_strings_include(results->arena, &work->chart.notes,
                               fb_words(results->arena, "%s is drawn only for the family of %s. %s",
                                        y->label, results->baseline, y->speedup->caveat));
            continue;
        }
        fb_mark mark = fb_shown_measure_mark(y, group);
        mark.x = panel->x.settings ? strtod(group->axes[axis], NULL)
                                   : fb_shown_measure_estimate(&x, group)->mean * x.factor;
        if (!isfinite(mark.x) || !isfinite(mark.y) || !isfinite(mark.high))
            continue;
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
    const fb_shown_measure y = fb_shown_measure_find(results, spec->y);
    if (!y.column || cuts_across_the_sweep(work, spec))
        return;
    const char *unpinned[FB_MAX_AXES];
    memcpy(unpinned, work->fixed, sizeof unpinned);
    fb_chart_panel panel = {.title =
                                fb_words(results->arena, "%s%s", y.label, apply_pins(work, spec)),
                            .x = {.scale = spec->x_scale},
                            .y = {y.heading, spec->y_scale, .fraction = y.fraction},
                            .ratio = y.speedup != NULL};
    if (y.speedup && !y.speedup->efficiency)
        panel.y.label =
            fb_words(results->arena, "Over %s (×)", fb_shown_measure_reference(results, &y));
    add_points(work, spec, &y, &panel);
    memcpy(work->fixed, unpinned, sizeof unpinned);
    if (!says_something(&panel))
        return;
    work->chart.panels[work->chart.panel_count++] = panel;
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
        for (size_t i = 0; i < results->group_count; i++) {
            const fb_group *group = &results->groups[i];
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

/* A figure is copied into papers without the report around it. */
static void note_caveats(drawing *work)
{
    const fb_results *results = work->results;
    const char *dataset = work->dataset;
    const char *sample = fb_results_fact(results, "dataset.%s.rows", dataset);
    if (*sample && strcmp(sample, fb_results_fact(results, "data.%s.rows", dataset)) == 0 &&
        *fb_results_fact(results, "data.%s.file", dataset))
        fb_strings_add(results->arena, &work->chart.notes,
                       fb_words(results->arena, "Measured on a sample of %s rows.", sample));
    const char *caveat = fb_results_fact(results, "data.%s.caveat", dataset);
    if (*caveat)
        fb_strings_add(results->arena, &work->chart.notes, caveat);
    const fb_strings warnings = fb_results_warnings(results);
    for (size_t i = 0; i < warnings.count; i++)
        fb_strings_add(results->arena, &work->chart.notes,
                       fb_words(results->arena, "Warning: %s.", warnings.items[i]));
}

static void start_chart(drawing *work, const char *split_value)
{
    fb_arena *arena = work->results->arena;
    const fb_figure *figure = work->figure;
    const char *name =
        fb_words(arena, "%s-%s", figure->name, fb_words_file_name(arena, work->dataset));
    const char *title = fb_dataset_title(work->results, work->dataset);
    const char *number = fb_results_fact(work->results, "dataset.%s.figure", work->dataset);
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

static void add_chart(drawing *work, const char *split_value, fb_document *document)
{
    start_chart(work, split_value);
    for (size_t i = 0; i < FB_MAX_PANELS && work->figure->panels[i].x; i++)
        add_panel(work, &work->figure->panels[i]);
    note_missing_cells(work);
    note_caveats(work);
    fb_document_add_chart(document, &work->chart);
}

void fb_add_dataset_figures(const fb_results *results, const char *dataset, fb_palette *palette,
                            fb_document *document)
{
    for (size_t i = 0; i < FB_MAX_FIGURES && results->view->figures[i].name; i++) {
        drawing work = {results, dataset, &results->view->figures[i], .palette = palette};
        for (size_t axis = 0; axis < results->axis_count; axis++)
            work.varies[axis] = fb_axis_values(results, dataset, axis).count > 1;
        const size_t x = fb_find_axis(results, work.figure->panels[0].x);
        if (work.figure->swept && x < results->axis_count && !work.varies[x])
            continue;
        const size_t split =
            work.figure->split ? fb_find_axis(results, work.figure->split) : results->axis_count;
        if (split == results->axis_count) {
            add_chart(&work, NULL, document);
            continue;
        }
        const fb_strings values = fb_axis_values(results, dataset, split);
        for (size_t value = 0; value < values.count; value++) {
            work.fixed[split] = values.items[value];
            add_chart(&work, values.items[value], document);
        }
    }
}
