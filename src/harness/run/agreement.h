/* Comparing the methods of a trial by what they state in the `checks` column. */
#ifndef FB_HARNESS_RUN_AGREEMENT_H
#define FB_HARNESS_RUN_AGREEMENT_H

#include "data/dictionary.h"
#include "harness/store/table.h"

/* The rows of each trial, for a table that only grows. Starts as {0}. */
typedef struct {
    fb_dictionary keys;
    struct {
        size_t first, last;
    } * ends;     /* by trial */
    size_t *next; /* by row */
    size_t rows, ends_capacity, next_capacity;
} fb_trials;

void fb_trials_free(fb_trials *trials);

/* Judges all rows with the trial_key of `row`, and sets `changed` if it rewrote a row other than
 * that one. Where rows differ, a reference method is believed, or else the majority; without
 * either, all are wrong until a further method settles it. */
fb_status fb_judge_trial(fb_trials *trials, fb_table *runs, size_t row, bool *changed,
                         fb_error *error);

/* The same for every trial. */
fb_status fb_judge_trials(fb_table *runs, fb_error *error);

#endif
