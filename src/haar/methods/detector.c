#include "haar/methods/detector.h"

#include "core/clock.h"
#include "core/memory.h"

#include <stdlib.h>

extern const fb_haar_method fb_haar_plain, fb_haar_phase, fb_haar_fast;
extern const fb_haar_method fb_haar_cl_weak, fb_haar_cl_stage, fb_haar_cl_cascade, fb_haar_cl_all,
    fb_haar_cl_fast;

const fb_method_info *fb_haar_methods(size_t index)
{
    static const fb_haar_method *const methods[] = {
        &fb_haar_plain,    &fb_haar_phase,      &fb_haar_fast,   &fb_haar_cl_weak,
        &fb_haar_cl_stage, &fb_haar_cl_cascade, &fb_haar_cl_all, &fb_haar_cl_fast,
    };
    return index < FB_COUNT(methods) ? &methods[index]->info : NULL;
}

fb_status fb_detector_open(fb_detector *detector, fb_error *error)
{
    if (detector->job.plan.level_count == 0)
        return FB_OK;
    return detector->method->open(&detector->job, &detector->state, error);
}

void fb_detector_close(fb_detector *detector)
{
    if (detector->state)
        detector->method->close(detector->state);
    fb_haar_plan_free(&detector->job.plan);
    free(detector->hits.items);
    *detector = (fb_detector){0};
}

const char *fb_detector_device(const fb_detector *detector)
{
    const fb_haar_method *method = detector->method;
    return method->device && detector->state ? method->device(detector->state) : "";
}

fb_status fb_detector_run(fb_detector *detector, fb_frames frames, fb_boxes *boxes, fb_trace *trace,
                          fb_error *error)
{
    const size_t batch = detector->job.batch;
    fb_haar_hits *hits = &detector->hits;
    boxes->count = boxes->windows = 0;
    for (size_t first = 0; detector->state && first < frames.count; first += batch) {
        const fb_frames part =
            fb_frames_part(frames, first, fb_min_size(batch, frames.count - first));
        hits->count = 0;
        FB_TRY(detector->method->scan(detector->state, part, hits, trace, error));
        if (hits->failed)
            return FB_OUT_OF_MEMORY(error);
        const double since = fb_now();
        FB_TRY(fb_boxes_add(boxes, &detector->job.plan, hits, first, error));
        fb_trace_phase(trace, "group", since);
    }
    return FB_OK;
}
