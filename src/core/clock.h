#ifndef FB_CORE_CLOCK_H
#define FB_CORE_CLOCK_H

/* Seconds on a monotonic clock. */
double fb_now(void);

#endif
