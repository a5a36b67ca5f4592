/* The verdicts of --fail-slower and --fail-accuracy. docs/ci.md gives the rules, and how often they
 * err. */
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

/* Starts with its arena and its matchings. Each judgement adds its lines. */
typedef struct {
    fb_arena *arena;
    const fb_matching *matchings;
    size_t count;
    fb_strings failures;
    fb_strings inconclusive; /* times that were too noisy to be judged */
} fb_gate;

/* A changed exact result, a cell that is no longer `ok`, or no match at all. */
void fb_gate_results(fb_gate *gate);

/* These fill in the table with every verdict. `margin` is 0.1 for a slow-down of 10%, and `points`
 * a fall in percentage points. */
void fb_gate_times(fb_gate *gate, double margin, fb_text_table *table);
void fb_gate_scores(fb_gate *gate, double points, fb_text_table *table);

#endif
