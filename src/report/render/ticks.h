/* The range and the ticks of an axis. gnuplot's own leave a short logarithmic axis bare. */
#ifndef FB_REPORT_RENDER_TICKS_H
#define FB_REPORT_RENDER_TICKS_H

#include "report/render/chart.h"

typedef struct {
    bool log;
    double from, to;
    const char *ticks; /* the arguments of `set xtics` */
    size_t width;      /* of the longest label, in digits */
} fb_ruler;

/* `rough`, raised to 2, 5 or 10 times a power of ten. */
double fb_round_step(double rough);

/* The panel must have a point. `room` is the length of the axis, in digits. */
fb_ruler fb_ruler_x(fb_arena *arena, const fb_chart_panel *panel, double room);
fb_ruler fb_ruler_y(fb_arena *arena, const fb_chart_panel *panel);

#endif
