/* A figure as plain data, and its translation into the input of plots/figure.gp. */
#ifndef FB_REPORT_RENDER_CHART_H
#define FB_REPORT_RENDER_CHART_H

#include "report/render/picture.h"
#include "studies/presentation.h"

/* Why a value needs a mark, as bits. */
enum { FB_CAVEAT_LACKS_ROUNDS = 1, FB_CAVEAT_DISTURBED = 2 };

/* "*", "‡", both or nothing. */
const char *fb_caveat_marks(unsigned caveats);

typedef struct {
    size_t series; /* in the chart's list */
    double x, y;
    double low, high; /* the ends of its error bar; both `y` for none */
    unsigned caveats;
} fb_mark;

typedef struct {
    const char *label;
    fb_axis_scale scale;
    fb_strings names;    /* if there are any, value i stands for name i */
    bool settings;       /* the values were chosen, not measured, so the ticks go on them */
    bool fraction;       /* per cent, which ends at 100 */
    bool score;          /* linear, and not from zero */
    const double *stops; /* a line is broken where it would pass one of these without a point */
    size_t stop_count;
} fb_chart_axis;

/* The points of one series are joined in the order of x, unless x has names or the panel is a
 * scatter plot. */
typedef struct {
    const char *title;
    fb_chart_axis x, y;
    bool ratio; /* y is one: mark where it is 1 */
    bool scatter;
    fb_mark *points;
    size_t point_count, point_capacity;
    const fb_mark *guide; /* a grey line behind the points, through these in their order */
    size_t guide_count;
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
    fb_strings notes; /* for the caption */
    bool no_legend;   /* the names along x are those of the series */
    bool crowded;     /* it has thousands of points, and so small markers */
} fb_chart;

/* The position of the series with this label, which is added if it is new. */
size_t fb_chart_series(fb_chart *chart, const char *label, size_t style);

void fb_chart_add_point(fb_chart *chart, fb_chart_panel *panel, fb_mark point);

/* Where all the points of a chart have the same setting for x, they would hide each other. This
 * sets the series side by side instead, above `label`, and returns whether it did. */
bool fb_chart_spread(fb_chart *chart, const char *label);

/* Sorts the points. A chart with no panels gives a picture with no script. */
fb_picture fb_chart_picture(fb_chart *chart, const fb_look *look);

#endif
