/* Result folders from different machines or commits, side by side. */
#ifndef FB_REPORT_COMPARE_COMPARE_H
#define FB_REPORT_COMPARE_COMPARE_H

#include "report/render/document.h"
#include "report/results/look.h"

typedef struct {
    const char *const *folders; /* the others are set against the first */
    size_t folder_count;
    const char *out;

    /* Optional. The reference times then come from this method of this folder. */
    const char *baseline_folder, *baseline_method;

    /* The gate, which either of the first two sets up. NaN leaves that part out. */
    double margin; /* the slow-down that it lets pass: 0.1 for 10% */
    double points; /* the fall in accuracy or recall that it lets pass */
    bool fail_inconclusive;

    fb_look_choice look;
    bool no_figures;
} fb_compare_options;

/* `failures` is the number of reasons for which the gate fails; they are in the text. */
fb_status fb_compare(const fb_compare_options *options, fb_report_text *text, size_t *failures,
                     fb_error *error);

#endif
