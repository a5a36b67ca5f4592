/* The OpenCL methods. They differ only in what one launch computes. */
#include "haar/methods/opencl.h"

#define METHOD(variable, scheme, name, summary)                                                    \
    static fb_status variable##_open(const fb_haar_job *job, void **state, fb_error *error)        \
    {                                                                                              \
        return fb_haar_opencl_open(job, (scheme), state, error);                                   \
    }                                                                                              \
    const fb_haar_method variable = {                                                              \
        .info = {(name), (summary), .params = FB_PARAMS_OPENCL, .gpu = true,                       \
                 .available = fb_haar_opencl_available},                                           \
        .open = variable##_open,                                                                   \
        .scan = fb_haar_opencl_scan,                                                               \
        .close = fb_haar_opencl_close,                                                             \
        .device = fb_haar_opencl_device,                                                           \
    }

METHOD(fb_haar_cl_weak, FB_LAUNCH_WEAK, "haar-cl-weak",
       "OpenCL, with a launch for each weak classifier");
METHOD(fb_haar_cl_stage, FB_LAUNCH_STAGE, "haar-cl-stage", "OpenCL, with a launch for each stage");
METHOD(fb_haar_cl_cascade, FB_LAUNCH_CASCADE, "haar-cl-cascade",
       "OpenCL, with a launch for each cascade");
METHOD(fb_haar_cl_all, FB_LAUNCH_ALL, "haar-cl-all", "OpenCL, with one launch for all cascades");
METHOD(fb_haar_cl_fast, FB_LAUNCH_SURVIVORS, "haar-cl-fast",
       "OpenCL, compacting the surviving windows between stages");
