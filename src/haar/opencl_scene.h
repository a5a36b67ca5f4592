/* A job's program, cascade and buffers on an OpenCL device, as kernels/opencl/haar.cl has them. */
#ifndef FB_HAAR_OPENCL_SCENE_H
#define FB_HAAR_OPENCL_SCENE_H

#include "haar/detector.h"
#include "haar/opencl_device.h"

enum { FB_HAAR_SCENE_ARGUMENTS = 12, FB_HAAR_GROUP = 128 };

/* Starts as {0}; close `cl`, which holds any failure. */
typedef struct {
    fb_cl cl;
    const fb_haar_job *job;
    size_t pitch, frame_words, rows;
    size_t most_spots;
    cl_int4 inner;
    cl_uint inner_area;
    cl_mem pixels, levels, taps, row_list, windows;
    cl_mem chains, stages, weaks, tables;
    cl_mem sums, squares, norms, states;
    cl_kernel add_down, add_across, find_norms;
} fb_haar_scene;

void fb_haar_scene_open(fb_haar_scene *scene, const fb_haar_job *job);

/* A kernel whose arguments start with SCENE. They are set, but for the first: the spots. */
cl_kernel fb_haar_scene_kernel(fb_haar_scene *scene, const char *name);

/* Sends the frames, and launches the making of their integral images and norms. The events are
 * those of the first launch and the last. */
void fb_haar_scene_load(fb_haar_scene *scene, fb_frames frames, cl_event *first, cl_event *last);

#endif
