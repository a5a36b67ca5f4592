/* Everything that is derived from one result folder: summary.csv, tables/, plots/ and report.html.
 * It reads only the folder, so it can be repeated later and on another machine. */
#ifndef FB_REPORT_REPORT_H
#define FB_REPORT_REPORT_H

#include "report/render/document.h"
#include "report/results/look.h"

typedef struct {
    const char *baseline; /* a method label that replaces the config's choice, or NULL */
    const char *measure;  /* likewise, the score that the figures show */
    fb_look_choice look;
    bool no_figures; /* write the scripts and their data, but do not start gnuplot */
} fb_report_options;

/* A missing or failing gnuplot is a note, not an error. `options` may be NULL. */
fb_status fb_report_write(const char *folder, const fb_report_options *options,
                          fb_report_text *text, fb_error *error);

#endif
