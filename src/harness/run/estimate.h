/* The time that a run still needs, for the progress line alone. */
#ifndef FB_HARNESS_RUN_ESTIMATE_H
#define FB_HARNESS_RUN_ESTIMATE_H

#include <stddef.h>

/* The cells of one variant on one data set. Starts as {0}. */
typedef struct {
    size_t cells_left, cells_done;
    double size_left, size_done;
    double seconds;
} fb_pace;

void fb_pace_expect(fb_pace *pace, double size);
void fb_pace_record(fb_pace *pace, double size, double seconds);

/* `paces` is indexed by data set and then by variant. NaN while nothing has been timed. */
double fb_seconds_left(const fb_pace *paces, size_t inputs, size_t variants);

#endif
