/* A group's place on the study's axes, for people. An axis that no cell uses is left out. */
#ifndef FB_REPORT_RESULTS_PLACES_H
#define FB_REPORT_RESULTS_PLACES_H

#include "report/render/text_table.h"
#include "report/results/results.h"

/* A column for each axis. These and the columns before them become the table's keys. */
void fb_add_place_columns(const fb_results *results, fb_text_table *table);

/* `place` may be NULL, for blanks. */
void fb_add_place_cells(const fb_results *results, const fb_group *place, fb_text_table *table);

/* The same for a CSV file that programs read, which has every axis under its own name. */
void fb_add_axis_columns(const fb_results *results, fb_text_table *table);
void fb_add_axis_cells(const fb_results *results, const fb_group *place, fb_text_table *table);

/* "Training share 50%", or "5-fold cross-validation". */
const char *fb_describe_place(const fb_results *results, const fb_group *group);

/* The same by the axes alone, for a place that several data sets share; "" for NULL. */
const char *fb_describe_axes(const fb_results *results, const fb_group *place);

#endif
