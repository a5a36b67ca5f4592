/* The verdict of --fail-slower. docs/ci.md gives the rule, and how often it errs. */
#ifndef FB_REPORT_COMPARE_GATE_H
#define FB_REPORT_COMPARE_GATE_H

#include "report/compare/matching.h"
#include "report/render/text_table.h"

typedef struct {
    double slowdown; /* the new time over the old, as a trimmed geometric mean */
    double noise;    /* the greatest such factor that chance explains */
    bool slower;
} fb_verdict;

/* One time of one data set and method, among the `tests` that are judged together. `speedups` are
 * the old times over the new, at least one; they are overwritten. `seconds` is a typical old
 * time. */
fb_verdict fb_judge_times(double *speedups, size_t count, double seconds, double margin,
                          size_t tests);

/* Fills in the table with every verdict, and adds to `failures` a line for each reason to fail.
 */
void fb_gate(const fb_matching *matchings, size_t count, double margin, fb_text_table *table,
             fb_strings *failures);

#endif
