/* Result folders from different machines or commits, side by side. */
#ifndef FB_REPORT_COMPARE_COMPARE_H
#define FB_REPORT_COMPARE_COMPARE_H

#include "report/render/document.h"

typedef struct {
    const char *const *folders; /* the others are set against the first */
    size_t folder_count;
    const char *out;

    /* Optional. The reference times then come from this method of this folder. */
    const char *baseline_folder, *baseline_method;

    bool gate;
    double margin; /* the slow-down that the gate lets pass: 0.1 for 10% */
    bool no_figures;
} fb_compare_options;

/* `failures` is the number of reasons for which the gate fails; they are in the text. */
fb_status fb_compare(const fb_compare_options *options, fb_report_text *text, size_t *failures,
                     fb_error *error);

#endif
