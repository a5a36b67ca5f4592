#ifndef FB_CORE_CLOCK_H
#define FB_CORE_CLOCK_H

/* Seconds on a monotonic clock. */
double fb_now(void);

enum { FB_TIME_SIZE = 24 };

/* Such as "2026-01-31T23:59:59Z". */
void fb_time_now(char text[FB_TIME_SIZE]);

#endif
