#include "report/compare/comparison.h"
#include "report/render/palette.h"
#include "report/results/marks.h"
#include "report/results/planned.h"
#include "report/results/shown_measure.h"

#include <stdlib.h>
#include <string.h>

/* The share of a name's slot on the axis that its points are spread over. */
static const double SPREAD = 0.5;

static fb_chart start_chart(const fb_comparison *comparison, const char *name, const char *title)
{
    fb_chart chart = {.arena = comparison->arena, .name = name, .title = title};
    fb_strings_add(chart.arena, &chart.notes,
                   "Above 1 is faster. Points are geometric means over the matched cells, and bars "
                   "one standard deviation.");
    for (size_t i = 0; i < comparison->notes.count; i++)
        fb_strings_add(chart.arena, &chart.notes, comparison->notes.items[i]);
    return chart;
}

static fb_chart_panel start_panel(const fb_measure *measure)
{
    return (fb_chart_panel){.title = measure->label, .y = {.label = "Speed-up (×)"}, .ratio = true};
}

static void finish_panel(fb_chart *chart, const fb_chart_panel *panel)
{
    if (panel->point_count && chart->panel_count < FB_MAX_PANELS)
        chart->panels[chart->panel_count++] = *panel;
}

static bool is_pooled(const fb_contrast *contrast, const char *dataset)
{
    return !contrast->group && strcmp(contrast->dataset, dataset) == 0;
}

static void add_point(fb_chart *chart, fb_chart_panel *panel, const fb_contrast *contrast,
                      size_t measure, double x, size_t series)
{
    fb_mark mark = fb_ratio_mark(&contrast->ratios[measure]);
    mark.x = x;
    mark.series = series;
    mark.caveats = contrast->caveats;
    fb_note_caveats(chart->arena, mark.caveats, &chart->notes);
    fb_chart_add_point(chart, panel, mark);
}

/* A contrast, under one of the names along x. */
typedef struct {
    const fb_contrast *contrast;
    size_t slot, series;
} entry;

/* A panel for each gated time, with the series side by side above each name. */
static void add_side_by_side(const fb_comparison *comparison, const entry *entries, size_t count,
                             const fb_strings *names, fb_chart *chart)
{
    const fb_results *study = comparison->matchings[0].subject;
    for (size_t measure = 0; measure < study->measure_count; measure++) {
        fb_chart_panel panel = start_panel(&study->view->measures[measure]);
        panel.x = (fb_chart_axis){.label = "", .names = *names};
        for (size_t i = 0; study->view->measures[measure].gated && i < count; i++) {
            const double side = ((double)entries[i].series + 0.5) / (double)chart->series_count;
            if (entries[i].contrast->ratios[measure].count)
                add_point(chart, &panel, entries[i].contrast, measure,
                          (double)entries[i].slot + SPREAD * (side - 0.5), entries[i].series);
        }
        finish_panel(chart, &panel);
    }
}

static void add_machine_chart(const fb_comparison *comparison, const char *dataset,
                              fb_document *document)
{
    fb_arena *arena = comparison->arena;
    fb_chart chart =
        start_chart(comparison, fb_words(arena, "machines-%s", fb_words_file_name(arena, dataset)),
                    fb_words(arena, "%s: speed-up over %s", dataset, comparison->reference_name));
    entry *entries = NULL;
    size_t count = 0, capacity = 0;
    fb_strings variants = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const fb_contrast *contrast = &comparison->contrasts[i];
        if (is_pooled(contrast, dataset) &&
            fb_arena_reserve(arena, &entries, &capacity, count + 1, sizeof *entries))
            entries[count++] = (entry){
                contrast, fb_strings_include(arena, &variants, contrast->variant),
                fb_chart_series(&chart, comparison->names[contrast->folder], contrast->folder + 1)};
    }
    add_side_by_side(comparison, entries, count, &variants, &chart);
    fb_document_add_chart(document, &chart);
}

/* The methods that ran on a GPU or, if none did, all. */
static fb_strings telling_variants(const fb_comparison *comparison)
{
    fb_strings all = {0}, on_gpu = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        const fb_contrast *contrast = &comparison->contrasts[i];
        if (contrast->group)
            continue;
        fb_strings_include(comparison->arena, &all, contrast->variant);
        if (fb_ran_on_gpu(comparison->matchings[contrast->folder].subject, contrast->device))
            fb_strings_include(comparison->arena, &on_gpu, contrast->variant);
    }
    return on_gpu.count ? on_gpu : all;
}

void fb_comparison_overview(const fb_comparison *comparison, fb_document *document)
{
    fb_arena *arena = comparison->arena;
    const fb_strings variants = telling_variants(comparison);
    fb_chart chart = start_chart(
        comparison, "machines",
        fb_words(arena, "Speed-up%s%s over %s", variants.count == 1 ? " of " : "",
                 variants.count == 1 ? variants.items[0] : "", comparison->reference_name));
    entry *entries = fb_arena_alloc(arena, comparison->count, sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; entries && i < comparison->count; i++) {
        const fb_contrast *contrast = &comparison->contrasts[i];
        if (contrast->group || fb_strings_find(&variants, contrast->variant) == variants.count)
            continue;
        const char *label = fb_words_join(arena, comparison->names[contrast->folder], ", ",
                                          variants.count > 1 ? contrast->variant : "");
        entries[count++] =
            (entry){contrast, fb_strings_find(&comparison->datasets, contrast->dataset),
                    fb_chart_series(&chart, label, chart.series_count + 1)};
    }
    add_side_by_side(comparison, entries, count, &comparison->datasets, &chart);
    fb_document_add_chart(document, &chart);
}

static bool is_placed(const fb_contrast *contrast, const char *dataset, size_t folder)
{
    return contrast->group && contrast->folder == folder && strcmp(contrast->dataset, dataset) == 0;
}

/* The one axis along which a folder's matched cells vary; FB_MAX_AXES if there is not just one. */
static size_t only_varied_axis(const fb_comparison *comparison, const char *dataset, size_t folder)
{
    const size_t axis_count = comparison->matchings[0].subject->axis_count;
    const fb_group *first = NULL;
    size_t varied = FB_MAX_AXES;
    for (size_t i = 0; i < comparison->count; i++) {
        const fb_group *group = comparison->contrasts[i].group;
        if (!is_placed(&comparison->contrasts[i], dataset, folder))
            continue;
        first = first ? first : group;
        for (size_t axis = 0; axis < axis_count; axis++) {
            if (axis == varied || strcmp(group->axes[axis], first->axes[axis]) == 0)
                continue;
            if (varied != FB_MAX_AXES)
                return FB_MAX_AXES;
            varied = axis;
        }
    }
    return varied;
}

static void add_axis_chart(const fb_comparison *comparison, const char *dataset, size_t folder,
                           fb_document *document)
{
    fb_arena *arena = comparison->arena;
    const fb_results *subject = comparison->matchings[folder].subject;
    const char *name = comparison->names[folder];
    fb_chart chart = start_chart(
        comparison,
        fb_words(arena, "speedups-%s-%zu", fb_words_file_name(arena, dataset), folder + 1),
        fb_words(arena, "%s: speed-up of %s over %s", dataset, name, comparison->reference_name));
    fb_strings_add(
        arena, &chart.notes,
        fb_words(arena, "%s ran on %s.", subject->store.folder, fb_results_machine(subject)));
    fb_palette palette = fb_palette_make(arena, &subject->methods);
    const size_t axis = only_varied_axis(comparison, dataset, folder);
    for (size_t measure = 0; axis != FB_MAX_AXES && measure < subject->measure_count; measure++) {
        fb_chart_panel panel = start_panel(&subject->view->measures[measure]);
        panel.x = (fb_chart_axis){.label = fb_axis_heading(subject, axis), .settings = true};
        for (size_t i = 0; subject->view->measures[measure].gated && i < comparison->count; i++) {
            const fb_contrast *contrast = &comparison->contrasts[i];
            if (!is_placed(contrast, dataset, folder) || contrast->ratios[measure].count == 0)
                continue;
            if (!panel.x.stops)
                panel.x.stops =
                    fb_planned_values(subject, &subject->grids[contrast->group->dataset_order],
                                      axis, &panel.x.stop_count);
            const size_t style =
                fb_palette_style(&palette, contrast->group->method, contrast->variant);
            add_point(&chart, &panel, contrast, measure, strtod(contrast->group->axes[axis], NULL),
                      fb_chart_series(&chart, contrast->variant, style));
        }
        finish_panel(&chart, &panel);
    }
    fb_document_add_chart(document, &chart);
}

void fb_comparison_figures(const fb_comparison *comparison, const char *dataset,
                           fb_document *document)
{
    if (comparison->arena->failed)
        return;
    add_machine_chart(comparison, dataset, document);
    for (size_t folder = 0; folder < comparison->folder_count; folder++)
        add_axis_chart(comparison, dataset, folder, document);
}
