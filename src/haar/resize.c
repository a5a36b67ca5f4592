#include "haar/resize.h"

#include <math.h>

void fb_haar_make_taps(size_t from, size_t to, fb_haar_tap *taps)
{
    /* from / to would round differently from OpenCV. */
    const double scale = 1 / ((double)to / (double)from), last = (double)from - 1;
    for (size_t i = 0; i < to; i++) {
        const double place = fmin(fmax(scale * ((double)i + 0.5) - 0.5, 0), last);
        const double near = floor(place), weight = rint((place - near) * 256);
        taps[i] = (fb_haar_tap){(uint16_t)near, (uint16_t)fmin(near + 1, last),
                                (uint16_t)(256 - weight), (uint16_t)weight};
    }
}
