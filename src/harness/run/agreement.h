/* Comparing the methods of a trial by what they state in the `checks` column. */
#ifndef FB_HARNESS_RUN_AGREEMENT_H
#define FB_HARNESS_RUN_AGREEMENT_H

#include "harness/store/table.h"

/* Judges all rows with the trial_key of `row`, and sets `changed` if it rewrote a row other than
 * that one. Where rows differ, a reference method is believed, or else the majority; without
 * either, all are wrong until a further method settles it. */
fb_status fb_judge_trial(fb_table *runs, size_t row, bool *changed, fb_error *error);

#endif
