/* A job's program, cascade and buffers on an OpenCL device, as kernels/opencl/haar.cl has them. */
#ifndef FB_HAAR_METHODS_OPENCL_SCENE_H
#define FB_HAAR_METHODS_OPENCL_SCENE_H

#include "haar/methods/detector.h"
#include "haar/methods/opencl_device.h"

enum { FB_HAAR_SCENE_ARGUMENTS = 12, FB_HAAR_GROUP = 128, FB_HAAR_TILE_GROUP = 256 };

/* Starts as {0}; close `cl`, which holds any failure. */
typedef struct {
    fb_cl cl;
    const fb_haar_job *job;
    size_t pitch, frame_words, rows;
    size_t most_spots;
    size_t tile_span; /* a tile's windows start within so many pixels; 0 without local memory */
    size_t tile_count;
    cl_int4 inner;
    cl_uint inner_area;
    cl_mem pixels, levels, taps, row_list, windows, tiles;
    cl_mem chains, stages, weaks, tile_weaks, tables;
    cl_mem sums, squares, norms, states, accepted, counts;
    cl_kernel add_down, add_across, find_norms;
    /* Their arguments are set, but for the first (the spots) and the own ones of the first two. */
    cl_kernel run_weak, run_stages, collect, run_tiles;
} fb_haar_scene;

void fb_haar_scene_open(fb_haar_scene *scene, const fb_haar_job *job);

/* Sends the frames, and launches the making of their integral images and norms. The events are
 * those of the first launch and the last. */
void fb_haar_scene_load(fb_haar_scene *scene, fb_frames frames, cl_event *first, cl_event *last);

#endif
