/* Any XML is refused with a message, or gives a cascade that is safe to run. */
#include "fuzz.h"
#include "haar/generate.h"
#include "haar/methods/detector.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { SIDE = 32 };
    fb_error error = {0};
    fb_cascade cascade;
    if (fb_cascade_read(fuzz_file(data, size), &cascade, &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && *error.message);
        return 0;
    }
    uint8_t pixels[SIDE * SIDE];
    fb_draw_scene(1, 0, SIDE, SIDE, pixels);
    fb_detector detector = {(const fb_haar_method *)fb_haar_methods(0), .job.batch = 1};
    const fb_haar_search search = {.scale_factor = 2, .min_neighbors = 1};
    fb_boxes boxes = {0};
    fuzz_require(fb_haar_plan_make(&detector.job.plan, &cascade, search, SIDE, SIDE, &error) ==
                 FB_OK);
    fuzz_require(fb_detector_open(&detector, &error) == FB_OK);
    fuzz_require(fb_detector_run(&detector, (fb_frames){pixels, SIDE, SIDE, 1}, &boxes,
                                 &(fb_trace){0}, &error) == FB_OK);
    free(boxes.items);
    fb_detector_close(&detector);
    fb_cascade_free(&cascade);
    return 0;
}
