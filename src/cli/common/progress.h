/* What `run` shows while it works: one line with the time left on a terminal, and a line for each
 * cell in a log. */
#ifndef FB_CLI_COMMON_PROGRESS_H
#define FB_CLI_COMMON_PROGRESS_H

#include "harness/run/runner.h"

typedef struct {
    const fb_plan *plan;
    bool terminal;
    bool line_open;
    bool skip_shown[FB_LIST_LIMIT]; /* by variant */
} fb_display;

/* `display` must outlive the observer. */
fb_observer fb_display_open(fb_display *display, const fb_plan *plan);

/* Takes the progress line away. */
void fb_display_clear(fb_display *display);

/* Appends "DATASET METHOD PARAMS PLACE". */
void fb_describe_cell(const fb_plan *plan, const fb_planned_cell *cell, fb_text *text);

#endif
