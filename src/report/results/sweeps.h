#ifndef FB_REPORT_RESULTS_SWEEPS_H
#define FB_REPORT_RESULTS_SWEEPS_H

#include "report/results/results.h"

/* The group's variant without the parameter that its method varies most, which names the curve that
 * joins the values of that parameter. */
const char *fb_variant_without_sweep(fb_arena *arena, const fb_group_grid *grid,
                                     const fb_group *group);

#endif
