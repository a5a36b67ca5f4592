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
