/* What several sections need. */
#ifndef FB_REPORT_SECTIONS_COMMON_H
#define FB_REPORT_SECTIONS_COMMON_H

#include "report/results/marks.h"
#include "report/results/places.h"
#include "report/sections/sections.h"

/* "STEM-DATASET" and "Data set: title", for the data set in hand. */
const char *fb_dataset_file(const fb_report *report, const char *stem);
const char *fb_dataset_heading(const fb_report *report, const char *title);
fb_text_table fb_dataset_table(const fb_report *report, const char *stem, const char *title);

/* The measure that the figures show; its column is NULL if the study has no score. */
fb_shown_measure fb_shown_score(const fb_results *results);

typedef struct {
    fb_shown_measure items[FB_MAX_MEASURES + FB_MAX_SPEEDUPS];
    size_t count;
} fb_measure_list;

/* The measures that are not minor, and the speed-ups, whether they have values or not. */
fb_measure_list fb_main_measures(const fb_results *results);

/* The scores and the gated times, which are ranked across data sets; the shown score is first. */
fb_measure_list fb_ranked_measures(const fb_results *results);

/* In a folder with several metrics, says which of the baseline's a method is set against. */
void fb_note_metric_pairs(const fb_results *results, fb_text_table *table);

/* Says what the numbers of a measure or a speed-up are. */
void fb_note_measure(const fb_results *results, const fb_shown_measure *shown,
                     fb_text_table *table);

/* Adds the group's value with its marks, or else why it has none. `group` may be NULL. */
void fb_add_measure_cell(const fb_results *results, const fb_shown_measure *shown,
                         const fb_group *group, fb_text_table *table);

/* Why a group, which may be NULL, has no `ok` cell; NULL if it has one. */
const char *fb_why_absent(const fb_group *group);

/* Says that intervals and tests over splits are too hopeful, if the study has several splits. */
void fb_note_overlap(const fb_results *results, const fb_group_grid *grid, fb_text_table *table);

/* What a figure must own up to once it is copied out of the report: that its data set, if `grid` is
 * not NULL, is a sample or a stand-in, and the warnings of the run. */
void fb_note_circumstances(const fb_results *results, const fb_group_grid *grid, fb_strings *notes);

#endif
