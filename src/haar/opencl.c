/* The launch schemes. The host only queues launches, and waits once for each batch. */
#include "haar/opencl.h"

#include "core/memory.h"
#include "haar/opencl_scene.h"

#include <stdlib.h>

/* The tuned scheme runs stage 0 on every window, then each stage on the survivors of the last,
 * and from this stage on gives each survivor a group of its own. */
enum { FIRST_LATE_STAGE = 8, LATE_GROUP = 32, ITEMS_PER_UNIT = 4096 };

enum { STARTED, INTEGRATED, COLLECTED, FINISHED, EVENTS };

typedef struct {
    fb_haar_scene scene;
    fb_launch_scheme scheme;
    cl_kernel run_weak, run_stages, collect, thin, finish;
    cl_mem partial, queues[2], counts;
    cl_event events[EVENTS];
    size_t spots; /* of the batch under way */
    cl_uint *found;
    size_t found_capacity;
} scanner;

static const fb_cascade *cascade_of(const scanner *self)
{
    return self->scene.job->plan.cascade;
}

/* With no early exit there are no survivors to compact. */
static bool compacts(const scanner *self)
{
    return self->scheme == FB_LAUNCH_SURVIVORS && self->scene.job->early_exit;
}

static void launch_on_spots(scanner *self, cl_kernel kernel, size_t chains, cl_event *event)
{
    FB_CL_SET(&self->scene.cl, kernel, 0, FB_CL_UINT(self->spots));
    fb_cl_launch(&self->scene.cl, kernel, (fb_cl_grid){FB_HAAR_GROUP, {self->spots, chains}},
                 event);
}

static void run_stages(scanner *self, size_t first_chain, size_t chains, size_t first, size_t end)
{
    FB_CL_SET(&self->scene.cl, self->run_stages, FB_HAAR_SCENE_ARGUMENTS, FB_CL_UINT(first_chain),
              FB_CL_UINT(first), FB_CL_UINT(end));
    launch_on_spots(self, self->run_stages, chains, NULL);
}

static void run_weaks(scanner *self, size_t chain, size_t stage)
{
    const fb_cascade *cascade = cascade_of(self);
    for (size_t i = 0; i < cascade->stages[cascade->chains[chain].first_stage + stage].weaks; i++) {
        FB_CL_SET(&self->scene.cl, self->run_weak, FB_HAAR_SCENE_ARGUMENTS + 1, FB_CL_UINT(chain),
                  FB_CL_UINT(stage), FB_CL_UINT(i));
        launch_on_spots(self, self->run_weak, 1, NULL);
    }
}

static void run_chain(scanner *self, size_t chain)
{
    const size_t stages = cascade_of(self)->chains[chain].stages;
    if (self->scheme == FB_LAUNCH_CASCADE) {
        run_stages(self, chain, 1, 0, stages);
        return;
    }
    for (size_t stage = 0; stage < stages; stage++) {
        if (self->scheme == FB_LAUNCH_STAGE)
            run_stages(self, chain, 1, stage, stage + 1);
        else
            run_weaks(self, chain, stage);
    }
}

/* Leaves the living windows in the queues of round 0. */
static void run_on_all_windows(scanner *self)
{
    const fb_haar_shape *shape = &cascade_of(self)->shape;
    if (self->scheme >= FB_LAUNCH_ALL) {
        run_stages(self, 0, shape->chains, 0, compacts(self) ? 1 : shape->stages);
    } else {
        for (size_t chain = 0; chain < shape->chains; chain++)
            run_chain(self, chain);
    }
    launch_on_spots(self, self->collect, shape->chains, &self->events[COLLECTED]);
}

/* Returns the last round. Round r has passed stages 0 to r, and the last has passed all. */
static size_t run_on_survivors(scanner *self)
{
    fb_cl *cl = &self->scene.cl;
    const fb_cascade *cascade = cascade_of(self);
    const size_t items = cl->units * (cl->is_gpu ? ITEMS_PER_UNIT : FB_HAAR_GROUP);
    const size_t rounds = fb_min_size(cascade->chains[0].stages - 1, FIRST_LATE_STAGE);
    for (size_t round = 0; round < rounds; round++) {
        const bool late = round + 1 == FIRST_LATE_STAGE;
        cl_kernel kernel = late ? self->finish : self->thin;
        FB_CL_SET(cl, kernel, 0, FB_CL_UINT(self->spots));
        FB_CL_SET(cl, kernel, FB_HAAR_SCENE_ARGUMENTS, FB_CL_MEMORY(self->queues[round % 2]),
                  FB_CL_MEMORY(self->queues[1 - round % 2]), FB_CL_MEMORY(self->counts),
                  FB_CL_UINT(round), FB_CL_UINT(round + 1));
        fb_cl_launch(
            cl, kernel,
            (fb_cl_grid){late ? LATE_GROUP : FB_HAAR_GROUP, {items, cascade->shape.chains}},
            round + 1 == rounds ? &self->events[FINISHED] : NULL);
    }
    return rounds;
}

static size_t counter_bytes(const scanner *self)
{
    return (size_t)(FIRST_LATE_STAGE + 1) * cascade_of(self)->shape.chains * sizeof(cl_uint);
}

static void fetch_hits(scanner *self, size_t round, fb_haar_hits *hits)
{
    fb_cl *cl = &self->scene.cl;
    const fb_haar_plan *plan = &self->scene.job->plan;
    const size_t chains = plan->cascade->shape.chains;
    cl_uint counts[FB_HAAR_MOST_CHAINS] = {0};
    fb_cl_read(cl, self->counts, round * chains * sizeof *counts, chains * sizeof *counts, counts);
    for (size_t chain = 0; chain < chains; chain++) {
        if (!fb_reserve(&self->found, &self->found_capacity, counts[chain], sizeof(cl_uint))) {
            hits->failed = true;
            return;
        }
        fb_cl_read(cl, self->queues[round % 2], chain * self->spots * sizeof(cl_uint),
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
        [INTEGRATED] = "integrals", [COLLECTED] = "windows", [FINISHED] = "survivors"};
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
    fb_cl_check(cl,
                clEnqueueFillBuffer(cl->queue, self->counts, &(cl_uint){0}, sizeof(cl_uint), 0,
                                    counter_bytes(self), 0, NULL, NULL),
                "clearing the queues");
    fb_haar_scene_load(&self->scene, frames, &self->events[STARTED], &self->events[INTEGRATED]);
    run_on_all_windows(self);
    fetch_hits(self, compacts(self) ? run_on_survivors(self) : 0, hits);
    record_times(self, trace);
    trace->gpu_bytes = cl->bytes;
    fb_trace_path(trace, "opencl, tables in %s",
                  self->scene.job->options.tables_in_image ? "an image" : "a buffer");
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
    const size_t spots = scene->most_spots, chains = job->plan.cascade->shape.chains;
    self->partial = fb_cl_buffer(cl, scheme == FB_LAUNCH_WEAK ? spots : 0, sizeof(cl_int2), NULL);
    for (size_t i = 0; i < (compacts(self) ? 2 : 1); i++)
        self->queues[i] = fb_cl_buffer(cl, spots * chains, sizeof(cl_uint), NULL);
    self->counts = fb_cl_buffer(cl, 1, counter_bytes(self), NULL);

    self->run_weak = fb_haar_scene_kernel(scene, "run_weak");
    self->run_stages = fb_haar_scene_kernel(scene, "run_stages");
    self->collect = fb_haar_scene_kernel(scene, "collect");
    self->thin = fb_haar_scene_kernel(scene, "thin");
    self->finish = fb_haar_scene_kernel(scene, "finish");
    FB_CL_SET(cl, self->run_weak, FB_HAAR_SCENE_ARGUMENTS, FB_CL_MEMORY(self->partial));
    FB_CL_SET(cl, self->collect, FB_HAAR_SCENE_ARGUMENTS,
              FB_CL_UINT(fb_haar_plan_skips(&job->plan)), FB_CL_MEMORY(self->queues[0]),
              FB_CL_MEMORY(self->counts));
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
    return fb_cl_find("auto", &device, error);
}
