/* The timed runs of one cell: when there are enough of them, and their medians. */
#ifndef FB_HARNESS_WORKERS_REPEATS_H
#define FB_HARNESS_WORKERS_REPEATS_H

#include "harness/workers/channel.h"

/* Large; it is made once, and begun anew for each cell. */
typedef struct {
    const fb_study *study;
    fb_timing timing;
    bool gated[FB_STUDY_COLUMNS];
    size_t count;
    double seconds;                                    /* of all runs together */
    double samples[FB_STUDY_COLUMNS][FB_MOST_REPEATS]; /* each column in ascending order */
} fb_repeats;

void fb_repeats_begin(fb_repeats *repeats, const fb_study *study, const fb_timing *timing);
void fb_repeats_add(fb_repeats *repeats, const fb_outcome *outcome, double seconds);
bool fb_repeats_suffice(const fb_repeats *repeats);

/* Puts the medians into the last run's outcome, and says how many runs there were and why. */
void fb_repeats_finish(const fb_repeats *repeats, fb_measurement *result);

/* The 95% interval of a median runs from this place (from 1) among `count` sorted values to the
 * same place from the other end, whatever their distribution. 0 if there are too few. */
size_t fb_median_interval_place(size_t count);

#endif
