#include "harness/run/estimate.h"

#include <math.h>

void fb_pace_expect(fb_pace *pace, double size)
{
    pace->cells_left++;
    pace->size_left += size;
}

void fb_pace_record(fb_pace *pace, double size, double seconds)
{
    pace->cells_left--;
    pace->size_left -= size;
    pace->cells_done++;
    pace->size_done += size;
    pace->seconds += seconds;
}

/* Time is taken to grow with a cell's size, but a tiny cell is mostly fixed costs, and says little
 * about one that is over a hundred times its size. */
static double extrapolate(const fb_pace *pace)
{
    const double by_size = fmax(pace->size_left, 0) / pace->size_done;
    const double by_count = (double)pace->cells_left / (double)pace->cells_done;
    return pace->seconds * fmin(by_size, 100 * by_count);
}

/* A data set that has not been started is taken to cost
 * what the variant's cells have cost so far, and a new variant what any cell has. */
double fb_seconds_left(const fb_pace *paces, size_t inputs, size_t variants)
{
    double left = 0, all_seconds = 0, all_done = 0, unknown = 0;
    for (size_t variant = 0; variant < variants; variant++) {
        double seconds = 0, done = 0, waiting = 0;
        for (size_t input = 0; input < inputs; input++) {
            const fb_pace *pace = &paces[input * variants + variant];
            seconds += pace->seconds;
            done += (double)pace->cells_done;
            if (pace->size_done > 0)
                left += extrapolate(pace);
            else
                waiting += (double)pace->cells_left;
        }
        if (done > 0)
            left += waiting * seconds / done;
        else
            unknown += waiting;
        all_seconds += seconds;
        all_done += done;
    }
    return all_done > 0 ? left + unknown * all_seconds / all_done : NAN;
}
