/* The parts of a report. A new table or figure is a file with one function, declared here, and a
 * row in sections.c that says where it goes. */
#ifndef FB_REPORT_SECTIONS_SECTIONS_H
#define FB_REPORT_SECTIONS_SECTIONS_H

#include "report/render/document.h"
#include "report/render/palette.h"
#include "report/results/across.h"
#include "report/results/confusion.h"

/* What a section has to work with. It needs no checks of memory: the arena remembers a failure. */
typedef struct {
    const fb_results *results;      /* after fb_summarise */
    const fb_confusion *confusions; /* for each group */
    fb_grid_slice *slices;          /* none unless the study has a score */
    size_t slice_count;
    const fb_group_grid
        *grid; /* the data set in hand, for a section that each has; otherwise NULL */
    fb_palette palette;
    fb_document *document;
    fb_text *terminal;
} fb_report;

/* Adds every section to the document. */
void fb_add_sections(fb_report *report);

/* Of the whole folder. */
void fb_add_summary(fb_report *report);
void fb_add_class_numbers(fb_report *report);
void fb_add_data_warnings(fb_report *report);
void fb_add_overview(fb_report *report);
void fb_add_ties(fb_report *report);
void fb_add_metrics(fb_report *report);
void fb_add_ranks(fb_report *report);
void fb_add_friedman(fb_report *report);
void fb_add_nemenyi(fb_report *report);
void fb_add_pairwise_tests(fb_report *report);
void fb_add_overall_pareto(fb_report *report);
void fb_add_failures(fb_report *report);
void fb_add_conditions(fb_report *report);
void fb_add_provenance(fb_report *report);

/* Of each data set. */
void fb_add_figures(fb_report *report);
void fb_add_pareto(fb_report *report);
void fb_add_measures(fb_report *report);
void fb_add_tests(fb_report *report);
void fb_add_choices(fb_report *report);
void fb_add_classes(fb_report *report);
void fb_add_confusions(fb_report *report);
void fb_add_clusters(fb_report *report);
void fb_add_maps(fb_report *report);
void fb_add_resources(fb_report *report);

/* If ties changed some method's results on the data set, or for NULL on any, says so in `notes`. */
void fb_note_ties(const fb_results *results, const fb_group_grid *grid, fb_strings *notes);

#endif
