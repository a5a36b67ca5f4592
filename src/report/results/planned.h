/* What the config asked for, which shows what a folder lacks. */
#ifndef FB_REPORT_RESULTS_PLANNED_H
#define FB_REPORT_RESULTS_PLANNED_H

#include "report/results/results.h"

/* A key of the data set's section, or else of the experiment's; "" if neither has it. */
const char *fb_planned_setting(const fb_results *results, const char *dataset, const char *key);

/* The rounds that each group of a data set should have. */
size_t fb_planned_rounds(const fb_results *results, const fb_group_grid *grid);

/* The values of an axis that the config lists or some cell has, in no order. */
const double *fb_planned_values(const fb_results *results, const fb_group_grid *grid, size_t axis,
                                size_t *count);

/* Whether every round tests on the same rows, so that the rounds are no sample of splits. */
bool fb_planned_one_split(const fb_results *results, const char *dataset);

#endif
