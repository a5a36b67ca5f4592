/* The launch schemes. The host only queues launches, and waits once for each batch. */
#include "haar/methods/opencl.h"

#include "core/memory.h"
#include "haar/methods/opencl_scene.h"

#include <stdlib.h>

enum { STARTED, INTEGRATED, SCANNED, FINISHED, EVENTS };

typedef struct {
    fb_haar_scene scene;
    fb_launch_scheme scheme;
    cl_mem partial; /* a stage's sums between the launches of its weak classifiers */
    cl_event events[EVENTS];
    size_t spots; /* of the batch under way */
    cl_uint *found;
    size_t found_capacity;
} scanner;

static const fb_cascade *cascade_of(const scanner *self)
{
    return self->scene.job->plan.cascade;
}

static void launch_on_spots(scanner *self, cl_kernel kernel, size_t chains, cl_event *event)
{
    FB_CL_SET(&self->scene.cl, kernel, 0, FB_CL_UINT(self->spots));
    fb_cl_launch(&self->scene.cl, kernel, (fb_cl_grid){FB_HAAR_GROUP, {self->spots, chains}},
                 event);
}

static void run_stages(scanner *self, size_t first_chain, size_t chains, size_t first, size_t end,
                       cl_event *event)
{
    FB_CL_SET(&self->scene.cl, self->scene.run_stages, FB_HAAR_SCENE_ARGUMENTS,
              FB_CL_UINT(first_chain), FB_CL_UINT(first), FB_CL_UINT(end));
    launch_on_spots(self, self->scene.run_stages, chains, event);
}

static void run_weaks(scanner *self, size_t chain, size_t stage)
{
    const fb_cascade *cascade = cascade_of(self);
    for (size_t i = 0; i < cascade->stages[cascade->chains[chain].first_stage + stage].weaks; i++) {
        FB_CL_SET(&self->scene.cl, self->scene.run_weak, FB_HAAR_SCENE_ARGUMENTS + 1,
                  FB_CL_UINT(chain), FB_CL_UINT(stage), FB_CL_UINT(i));
        launch_on_spots(self, self->scene.run_weak, 1, NULL);
    }
}

static void run_chain(scanner *self, size_t chain)
{
    const size_t stages = cascade_of(self)->chains[chain].stages;
    if (self->scheme == FB_LAUNCH_CASCADE) {
        run_stages(self, chain, 1, 0, stages, NULL);
        return;
    }
    for (size_t stage = 0; stage < stages; stage++) {
        if (self->scheme == FB_LAUNCH_STAGE)
            run_stages(self, chain, 1, stage, stage + 1, NULL);
        else
            run_weaks(self, chain, stage);
    }
}

static void run_on_all_windows(scanner *self)
{
    const fb_haar_shape *shape = &cascade_of(self)->shape;
    if (self->scheme >= FB_LAUNCH_ALL) {
        run_stages(self, 0, shape->chains, 0, shape->stages, NULL);
    } else {
        for (size_t chain = 0; chain < shape->chains; chain++)
            run_chain(self, chain);
    }
    launch_on_spots(self, self->scene.collect, shape->chains, &self->events[SCANNED]);
}

static void run_on_survivors(scanner *self, size_t frames)
{
    const size_t chains = cascade_of(self)->shape.chains;
    const fb_cl_grid grid = {FB_HAAR_TILE_GROUP,
                             {FB_CL_ONE_GROUP, self->scene.tile_count, frames * chains}};
    run_stages(self, 0, chains, 0, 1, &self->events[SCANNED]);
    FB_CL_SET(&self->scene.cl, self->scene.run_tiles, 0, FB_CL_UINT(self->spots));
    fb_cl_launch(&self->scene.cl, self->scene.run_tiles, grid, &self->events[FINISHED]);
}

static void fetch_hits(scanner *self, fb_haar_hits *hits)
{
    fb_cl *cl = &self->scene.cl;
    const fb_haar_plan *plan = &self->scene.job->plan;
    const size_t chains = plan->cascade->shape.chains;
    cl_uint counts[FB_HAAR_MOST_CHAINS] = {0};
    fb_cl_read(cl, self->scene.counts, 0, chains * sizeof *counts, counts);
    for (size_t chain = 0; chain < chains; chain++) {
        if (!fb_reserve(&self->found, &self->found_capacity, counts[chain], sizeof(cl_uint))) {
            hits->failed = true;
            return;
        }
        fb_cl_read(cl, self->scene.accepted, chain * self->spots * sizeof(cl_uint),
                   counts[chain] * sizeof(cl_uint), self->found);
        for (size_t i = 0; i < counts[chain] && fb_cl_fine(cl); i++) {
            fb_haar_hit hit = fb_haar_plan_window(plan, self->found[i] % plan->windows);
            hit.frame = (uint32_t)(self->found[i] / plan->windows);
            hit.chain = (uint32_t)chain;
            fb_haar_hits_add(hits, hit);
        }
    }
}

/* The device's time from the first kernel on, with the gaps between launches. */
static void record_times(scanner *self, fb_trace *trace)
{
    static const char *const phases[] = {
        [INTEGRATED] = "integrals", [SCANNED] = "windows", [FINISHED] = "survivors"};
    fb_cl *cl = &self->scene.cl;
    uint64_t since = fb_cl_time(cl, self->events[STARTED], CL_PROFILING_COMMAND_START);
    for (size_t i = INTEGRATED; i < EVENTS && self->events[i]; i++) {
        const uint64_t now = fb_cl_time(cl, self->events[i], CL_PROFILING_COMMAND_END);
        const double seconds = (double)(now - since) * 1e-9;
        fb_trace_add(trace, phases[i], seconds);
        trace->kernel_s += seconds;
        since = now;
    }
}

fb_status fb_haar_opencl_scan(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                              fb_error *error)
{
    scanner *self = state;
    fb_cl *cl = &self->scene.cl;
    self->spots = frames.count * self->scene.job->plan.windows;
    fb_haar_scene_load(&self->scene, frames, &self->events[STARTED], &self->events[INTEGRATED]);
    /* With no early exit there are no survivors to compact. */
    if (self->scheme == FB_LAUNCH_SURVIVORS && self->scene.job->early_exit)
        run_on_survivors(self, frames.count);
    else
        run_on_all_windows(self);
    fetch_hits(self, hits);
    record_times(self, trace);
    trace->gpu_bytes = cl->bytes;
    fb_trace_path(trace, "opencl, tables in %s",
                  self->scene.job->params.tables == FB_TABLES_IN_IMAGE ? "an image" : "a buffer");
    return fb_cl_result(cl, error);
}

fb_status fb_haar_opencl_open(const fb_haar_job *job, fb_launch_scheme scheme, void **state,
                              fb_error *error)
{
    scanner *self = *state = calloc(1, sizeof *self);
    if (!self)
        return FB_OUT_OF_MEMORY(error);
    fb_haar_scene *scene = &self->scene;
    fb_cl *cl = &scene->cl;
    self->scheme = scheme;
    fb_haar_scene_open(scene, job);
    if (scheme == FB_LAUNCH_WEAK) {
        self->partial = fb_cl_buffer(cl, scene->most_spots, sizeof(cl_int2), NULL);
        FB_CL_SET(cl, scene->run_weak, FB_HAAR_SCENE_ARGUMENTS, FB_CL_MEMORY(self->partial));
    }
    return fb_cl_result(cl, error);
}

void fb_haar_opencl_close(void *state)
{
    scanner *self = state;
    for (size_t i = 0; i < EVENTS; i++) {
        if (self->events[i])
            clReleaseEvent(self->events[i]);
    }
    fb_cl_close(&self->scene.cl);
    free(self->found);
    free(self);
}

const char *fb_haar_opencl_device(const void *state)
{
    return ((const scanner *)state)->scene.cl.name;
}

fb_status fb_haar_opencl_available(fb_error *error)
{
    cl_device_id device;
    return fb_cl_find((fb_cl_wish){.name = "auto"}, &device, error);
}
