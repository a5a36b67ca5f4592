/* A measure or a speed-up, in the unit in which people read it. */
#ifndef FB_REPORT_RESULTS_SHOWN_MEASURE_H
#define FB_REPORT_RESULTS_SHOWN_MEASURE_H

#include "report/render/chart.h"
#include "report/results/results.h"

typedef struct {
    const char *column; /* NULL if the study has none of the name asked for */
    const char *label;
    const char *heading; /* the label and the unit */
    const char *unit;
    double factor;             /* from the unit of runs.csv */
    size_t index;              /* in the presentation's list */
    const fb_speedup *speedup; /* NULL for a measure */
    bool fraction;
    bool timed; /* it depends on how fast the machine ran */
} fb_shown_measure;

fb_shown_measure fb_shown_measure_find(const fb_results *results, const char *column);

/* In the unit of runs.csv. */
const fb_estimate *fb_shown_measure_estimate(const fb_shown_measure *shown, const fb_group *group);

/* "1.23 ± 0.04" for a measure, and "1.23 (1.19–1.27)" for a speed-up; "" if there is no value. */
const char *fb_shown_measure_text(fb_arena *arena, const fb_shown_measure *shown,
                                  const fb_group *group);
const char *fb_ratio_text(fb_arena *arena, const fb_estimate *ratio);

/* FB_CAVEAT_ bits. */
unsigned fb_shown_measure_caveats(const fb_results *results, const fb_shown_measure *shown,
                                  const fb_group *group);

/* The text with its marks, which are explained in `notes`. */
const char *fb_shown_measure_marked(const fb_results *results, const fb_shown_measure *shown,
                                    const fb_group *group, fb_strings *notes);

/* Whether any group of the grid, or for NULL of the folder, has a value. */
bool fb_shown_measure_exists(const fb_results *results, const fb_shown_measure *shown,
                             const fb_group_grid *grid);

/* A point with its error bar, but no x or series yet. */
fb_mark fb_shown_measure_mark(const fb_results *results, const fb_shown_measure *shown,
                              const fb_group *group);
fb_mark fb_ratio_mark(const fb_estimate *ratio);

/* Whether the speed-up's caveat applies to the group's value. */
bool fb_shown_measure_misleads(const fb_results *results, const fb_shown_measure *shown,
                               const fb_group *group);

/* What a speed-up is over: "opf-traditional", or "ranks=1". */
const char *fb_shown_measure_reference(const fb_results *results, const fb_shown_measure *shown);

/* The baseline's footnote, if `shown` is a speed-up over it; otherwise "". */
const char *fb_shown_measure_footnote(const fb_results *results, const fb_shown_measure *shown);

#endif
