#include "report/compare/comparison.h"
#include "report/render/palette.h"
#include "report/stats/shown_measure.h"

#include <stdlib.h>
#include <string.h>

/* The share of a method's slot on the axis that its folders' points are spread over. */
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

static size_t machine_series(const fb_comparison *comparison, size_t folder, fb_chart *chart)
{
    const char *label = fb_words(chart->arena, "%s (%s)", comparison->names.items[folder],
                                 fb_results_machine(comparison->matchings[folder].subject));
    return fb_chart_series(chart, label, folder + 1);
}

static void add_machine_chart(const fb_comparison *comparison, const char *dataset,
                              fb_document *document)
{
    fb_arena *arena = comparison->arena;
    const fb_results *study = comparison->matchings[0].subject;
    fb_chart chart =
        start_chart(comparison, fb_words(arena, "machines-%s", fb_words_file_name(arena, dataset)),
                    fb_words(arena, "%s: speed-up over %s", dataset, comparison->reference));
    fb_strings variants = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        if (is_pooled(&comparison->contrasts[i], dataset))
            fb_strings_include(arena, &variants, comparison->contrasts[i].variant);
    }
    for (size_t measure = 0; measure < study->measure_count; measure++) {
        fb_chart_panel panel = start_panel(&study->view->measures[measure]);
        panel.x = (fb_chart_axis){.label = "", .names = variants};
        for (size_t i = 0; study->view->measures[measure].gated && i < comparison->count; i++) {
            const fb_contrast *contrast = &comparison->contrasts[i];
            if (!is_pooled(contrast, dataset) || contrast->ratios[measure].count == 0)
                continue;
            fb_mark mark = fb_ratio_mark(&contrast->ratios[measure]);
            const double side = ((double)contrast->folder + 0.5) / (double)comparison->folder_count;
            mark.x = (double)fb_strings_find(&variants, contrast->variant) + SPREAD * (side - 0.5);
            mark.series = machine_series(comparison, contrast->folder, &chart);
            fb_chart_add_point(&chart, &panel, mark);
        }
        finish_panel(&chart, &panel);
    }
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
    const char *name = comparison->names.items[folder];
    fb_chart chart = start_chart(
        comparison,
        fb_words(arena, "speedups-%s-%zu", fb_words_file_name(arena, dataset), folder + 1),
        fb_words(arena, "%s: speed-up of %s over %s", dataset, name, comparison->reference));
    fb_strings_add(arena, &chart.notes,
                   fb_words(arena, "%s: %s.", name, fb_results_machine(subject)));
    fb_palette palette = fb_palette_make(arena, &subject->methods);
    const size_t axis = only_varied_axis(comparison, dataset, folder);
    for (size_t measure = 0; axis != FB_MAX_AXES && measure < subject->measure_count; measure++) {
        fb_chart_panel panel = start_panel(&subject->view->measures[measure]);
        panel.x = (fb_chart_axis){.label = fb_axis_heading(subject, axis), .settings = true};
        for (size_t i = 0; subject->view->measures[measure].gated && i < comparison->count; i++) {
            const fb_contrast *contrast = &comparison->contrasts[i];
            if (!is_placed(contrast, dataset, folder) || contrast->ratios[measure].count == 0)
                continue;
            fb_mark mark = fb_ratio_mark(&contrast->ratios[measure]);
            mark.x = strtod(contrast->group->axes[axis], NULL);
            mark.series = fb_chart_series(
                &chart, contrast->variant,
                fb_palette_style(&palette, contrast->group->method, contrast->variant));
            fb_chart_add_point(&chart, &panel, mark);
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
