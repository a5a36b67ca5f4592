/* A figure as plain data, and its translation into the input of plots/figure.gp. */
#ifndef FB_REPORT_RENDER_CHART_H
#define FB_REPORT_RENDER_CHART_H

#include "report/render/wording.h"
#include "studies/presentation.h"

typedef struct {
    size_t series; /* in the chart's list */
    double x, y;
    double low, high; /* the ends of its error bar; both `y` for none */
} fb_mark;

typedef struct {
    const char *label;
    fb_axis_scale scale;
    fb_strings names; /* if there are any, value i stands for name i */
    bool settings;    /* the values were chosen, not measured, so the ticks go on them */
    bool fraction;    /* per cent, which ends at 100 */
} fb_chart_axis;

/* The points of one series are joined in the order of x, unless x has names. */
typedef struct {
    const char *title;
    fb_chart_axis x, y;
    bool ratio; /* y is one: mark where it is 1 */
    fb_mark *points;
    size_t point_count, point_capacity;
} fb_chart_panel;

typedef struct {
    const char *label;
    size_t style; /* chooses the colour, marker and dashes */
} fb_series;

/* Starts with its arena, name and title. */
typedef struct {
    fb_arena *arena;
    const char *name; /* of its files */
    const char *title;
    fb_chart_panel panels[FB_MAX_PANELS];
    size_t panel_count;
    fb_series *series;
    size_t series_count, series_capacity;
    fb_strings notes;
} fb_chart;

/* The position of the series with this label, which is added if it is new. */
size_t fb_chart_series(fb_chart *chart, const char *label, size_t style);

void fb_chart_add_point(fb_chart *chart, fb_chart_panel *panel, fb_mark point);

/* NAME.gp, which sets the variables that figure.gp reads, and NAME.dat. Sorts the points. */
void fb_chart_write(fb_chart *chart, fb_text *script, fb_text *data);

#endif
