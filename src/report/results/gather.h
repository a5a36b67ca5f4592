/* Reading a result folder, in a time that grows with its cells and no faster. */
#ifndef FB_REPORT_RESULTS_GATHER_H
#define FB_REPORT_RESULTS_GATHER_H

#include "report/results/results.h"

/* Keeps what it makes in `arena`. Close it even on failure. */
fb_status fb_results_open(fb_results *results, fb_arena *arena, const char *folder,
                          fb_error *error);

/* The same for a store that is already in `results`, with its arena, study and view. */
fb_status fb_results_gather(fb_results *results, fb_error *error);
void fb_results_close(fb_results *results);

#endif
