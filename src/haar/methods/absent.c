/* Stand-ins for the optional libraries that this build lacks. */
#include "haar/image/image.h"
#include "haar/methods/opencl.h"

#ifndef FB_HAVE_PNG
const fb_image_codec fb_codec_png = {0};
#endif

#ifndef FB_HAVE_JPEG
const fb_image_codec fb_codec_jpeg = {0};
#endif

#ifndef FB_HAVE_XML
fb_status fb_cascade_read(const char *path, fb_cascade *cascade, fb_error *error)
{
    *cascade = (fb_cascade){0};
    return FB_FAIL(error, FB_INVALID, "%s: built without libxml2; install it and build again",
                   path);
}
#endif

#ifndef FB_HAVE_OPENCL
fb_status fb_haar_opencl_available(fb_error *error)
{
    return FB_FAIL(error, FB_UNAVAILABLE,
                   "built without OpenCL; install its headers and loader, and build again");
}

fb_status fb_haar_opencl_open(const fb_haar_job *job, fb_launch_scheme scheme, void **state,
                              fb_error *error)
{
    (void)job, (void)scheme, (void)state;
    return fb_haar_opencl_available(error);
}

/* Nothing opens, so these are never called. */

fb_status fb_haar_opencl_scan(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                              fb_error *error)
{
    (void)state, (void)frames, (void)hits, (void)trace;
    return fb_haar_opencl_available(error);
}

void fb_haar_opencl_close(void *state)
{
    (void)state;
}

const char *fb_haar_opencl_device(const void *state)
{
    (void)state;
    return "";
}
#endif
