/* Viola-Jones detection by any of its methods. All of them find the same boxes. */
#ifndef FB_HAAR_METHODS_DETECTOR_H
#define FB_HAAR_METHODS_DETECTOR_H

#include "core/trace.h"
#include "haar/boxes.h"
#include "methods/method_info.h"

/* What a method is opened for. It outlives the method's state. */
typedef struct {
    fb_haar_plan plan;
    fb_params params;
    size_t batch;    /* the most frames in one call, which a device stitches into one launch */
    bool early_exit; /* without it, every stage runs on every window */
} fb_haar_job;

typedef struct {
    fb_method_info info;
    /* The plan has a level. `close` is called on a state that is not NULL, even after a failure. */
    fb_status (*open)(const fb_haar_job *job, void **state, fb_error *error);
    /* Adds the accepted windows, in any order. */
    fb_status (*scan)(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                      fb_error *error);
    void (*close)(void *state);
    /* Optional: the name of the device, if it is not this machine's CPU. */
    const char *(*device)(const void *state);
} fb_haar_method;

/* The first is the plain reference. */
fb_method_list fb_haar_methods;

/* Fill in `method` and `job`, and open it where it will stay. Close it even after a failure; that
 * frees the plan. */
typedef struct {
    const fb_haar_method *method;
    fb_haar_job job;
    void *state;
    fb_haar_hits hits;
} fb_detector;

fb_status fb_detector_open(fb_detector *detector, fb_error *error);
void fb_detector_close(fb_detector *detector);

/* "" if the method runs on this machine's CPU. */
const char *fb_detector_device(const fb_detector *detector);

/* Replaces `boxes` by those of the frames, which go through in batches. */
fb_status fb_detector_run(fb_detector *detector, fb_frames frames, fb_boxes *boxes, fb_trace *trace,
                          fb_error *error);

#endif
