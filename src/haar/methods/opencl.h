/* What the OpenCL methods call. A build without OpenCL has stand-ins that say so. */
#ifndef FB_HAAR_METHODS_OPENCL_H
#define FB_HAAR_METHODS_OPENCL_H

#include "haar/methods/detector.h"

/* What one launch computes: the four schemes of Gladilin et al., and ours. */
typedef enum {
    FB_LAUNCH_WEAK,
    FB_LAUNCH_STAGE,
    FB_LAUNCH_CASCADE,
    FB_LAUNCH_ALL,
    FB_LAUNCH_SURVIVORS
} fb_launch_scheme;

fb_status fb_haar_opencl_available(fb_error *error);

/* As the members of an fb_haar_method. */
fb_status fb_haar_opencl_open(const fb_haar_job *job, fb_launch_scheme scheme, void **state,
                              fb_error *error);
fb_status fb_haar_opencl_scan(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                              fb_error *error);
void fb_haar_opencl_close(void *state);
const char *fb_haar_opencl_device(const void *state);

#endif
