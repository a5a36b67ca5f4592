#ifndef FB_REPORT_SECTIONS_FIGURES_H
#define FB_REPORT_SECTIONS_FIGURES_H

#include "report/sections/sections.h"

/* The charts that the study declares, for the data set in hand. Returns their number. */
size_t fb_declared_charts(fb_report *report, fb_chart **charts);

#endif
