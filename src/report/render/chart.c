#include "report/render/chart.h"

#include <string.h>

size_t fb_chart_series(fb_chart *chart, const char *label, size_t style)
{
    for (size_t i = 0; i < chart->series_count; i++) {
        if (strcmp(chart->series[i].label, label) == 0)
            return i;
    }
    if (!fb_arena_reserve(chart->arena, &chart->series, &chart->series_capacity,
                          chart->series_count + 1, sizeof *chart->series))
        return 0;
    chart->series[chart->series_count] = (fb_series){label, style};
    return chart->series_count++;
}

void fb_chart_add_point(fb_chart *chart, fb_chart_panel *panel, fb_mark point)
{
    if (fb_arena_reserve(chart->arena, &panel->points, &panel->point_capacity,
                         panel->point_count + 1, sizeof point))
        panel->points[panel->point_count++] = point;
}

const char *fb_caveat_marks(unsigned caveats)
{
    static const char *const marks[] = {"", "*", "‡", "*‡"};
    return marks[caveats % FB_COUNT(marks)];
}

static bool has_one_setting(const fb_chart *chart)
{
    for (const fb_chart_panel *panel = chart->panels; panel < chart->panels + chart->panel_count;
         panel++) {
        if (!panel->x.settings || strcmp(panel->x.label, chart->panels[0].x.label) != 0)
            return false;
        for (size_t i = 0; i < panel->point_count; i++) {
            if (panel->points[i].x != chart->panels[0].points[0].x)
                return false;
        }
    }
    return chart->panel_count > 0;
}

bool fb_chart_spread(fb_chart *chart, const char *label)
{
    enum { MOST_NAMES = 10, LONGEST_NAME = 22 }; /* that fit under an axis; else see the legend */
    if (!has_one_setting(chart))
        return false;
    chart->no_legend = chart->series_count <= MOST_NAMES;
    for (size_t i = 0; i < chart->series_count; i++)
        chart->no_legend &= fb_words_width(chart->series[i].label) <= LONGEST_NAME;
    fb_strings names = {0};
    for (size_t i = 0; i < chart->series_count; i++)
        fb_strings_add(chart->arena, &names, chart->no_legend ? chart->series[i].label : "");
    for (fb_chart_panel *panel = chart->panels; panel < chart->panels + chart->panel_count;
         panel++) {
        panel->x = (fb_chart_axis){.label = label, .names = names};
        for (size_t i = 0; i < panel->point_count; i++)
            panel->points[i].x = (double)panel->points[i].series;
    }
    return true;
}
