#include "core/clock.h"

#include <time.h>

double fb_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void fb_time_now(char text[FB_TIME_SIZE])
{
    const time_t now = time(NULL);
    struct tm fields;
    strftime(text, FB_TIME_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields));
}
