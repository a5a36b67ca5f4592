/* haar-fast. Threads take bands of a level, small enough for their integrals to stay in the
 * cache, and run the SIMD kernel on each row of windows. */
#include "core/threads.h"
#include "cpu/haar/kernels.h"
#include "cpu/isa/isa_choice.h"
#include "haar/methods/detector.h"

#include <stdlib.h>

FB_CPU_BUILDS(fb_haar_kernels, fb_haar);

/* The pixel rows in which a band's windows start. */
enum { BAND_HEIGHT = 128 };

typedef struct {
    uint32_t level, first_row, rows; /* of windows */
} band;

typedef struct {
    fb_haar_integrals integrals;
    float *norms;
    uint32_t *accepted;
} workspace;

typedef struct {
    const fb_haar_job *job;
    const fb_haar_kernels *kernels;
    fb_haar_placings placings;
    band *bands;
    size_t band_count;
    workspace *workspaces;
    fb_threads threads;
    fb_arena arena;
} scanner;

typedef struct {
    const scanner *scanner;
    fb_frames frames;
    fb_haar_hits *hits;
    fb_spinlock lock; /* guards the hits */
} frame_scan;

/* `hit` names the frame, the level and y; `y` is that row within the band's integrals. */
static void scan_row(frame_scan *work, const workspace *room, fb_haar_hit hit, size_t y)
{
    const scanner *self = work->scanner;
    const fb_haar_plan *plan = &self->job->plan;
    const fb_haar_level *level = &plan->levels[hit.level];
    const fb_haar_placed *placed = fb_haar_placed_at(&self->placings, plan, hit.level);
    const size_t origin = fb_haar_offset(placed->layout, 0, y);
    const size_t stride = level->step / placed->layout.step;
    fb_haar_row row = {.placed = placed,
                       .sums = room->integrals.sums + origin,
                       .squares = room->integrals.squares ? room->integrals.squares + origin : NULL,
                       .words = (level->columns - 1) * stride + 1,
                       .stride = stride,
                       .skips = fb_haar_plan_skips(plan),
                       .early_exit = self->job->early_exit,
                       .norms = room->norms};
    for (hit.chain = 0; hit.chain < plan->cascade->shape.chains; hit.chain++) {
        row.chain = &plan->cascade->chains[hit.chain];
        const size_t count = self->kernels->scan_row(&row, room->accepted);
        if (count == 0)
            continue;
        fb_spin_lock(&work->lock);
        for (size_t i = 0; i < count; i++) {
            hit.x = room->accepted[i] * (uint32_t)placed->layout.step;
            fb_haar_hits_add(work->hits, hit);
        }
        fb_spin_unlock(&work->lock);
    }
}

static void scan_band(void *state, size_t task, size_t end, int thread)
{
    (void)end;
    frame_scan *work = state;
    const scanner *self = work->scanner;
    const uint32_t frame = (uint32_t)(task / self->band_count);
    const band part = self->bands[task % self->band_count];
    const fb_haar_plan *plan = &self->job->plan;
    const fb_haar_level *level = &plan->levels[part.level];
    const workspace *room = &self->workspaces[thread];
    const uint32_t top = part.first_row * level->step, last = (part.rows - 1) * level->step;
    fb_haar_integrate(plan, level, fb_frames_part(work->frames, frame, 1).pixels, top,
                      last + plan->cascade->shape.height,
                      fb_haar_placed_at(&self->placings, plan, part.level)->layout,
                      &room->integrals);
    for (uint32_t y = 0; y <= last; y += level->step)
        scan_row(work, room, (fb_haar_hit){.frame = frame, .level = part.level, .y = top + y}, y);
}

static fb_status scan(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                      fb_error *error)
{
    (void)error;
    const scanner *self = state;
    fb_parallel_for(self->threads, frames.count * self->band_count, 1, scan_band,
                    &(frame_scan){self, frames, .hits = hits});
    fb_trace_path(trace, "%s %s", self->kernels->name,
                  self->job->params.layout == FB_LAYOUT_ROWS ? "rows" : "phases");
    return FB_OK;
}

/* Counts the bands, and lists them if there is room. */
static size_t list_bands(const fb_haar_plan *plan, band *bands)
{
    size_t count = 0;
    for (uint32_t i = 0; i < plan->level_count; i++) {
        const fb_haar_level *level = &plan->levels[i];
        const uint32_t most = (uint32_t)fb_divide_up(BAND_HEIGHT, level->step);
        for (uint32_t row = 0; row < level->rows; row += most, count++) {
            if (bands)
                bands[count] = (band){i, row, (uint32_t)fb_min_size(most, level->rows - row)};
        }
    }
    return count;
}

static fb_status open_scanner(const fb_haar_job *job, void **state, fb_error *error)
{
    const fb_haar_plan *plan = &job->plan;
    size_t build;
    FB_TRY(fb_cpu_build_choose("haar-fast", job->params.kernel, &build, error));
    scanner *self = *state = calloc(1, sizeof *self);
    if (!self)
        return FB_OUT_OF_MEMORY(error);
    *self = (scanner){job, fb_haar_builds[build],
                      .threads = {fb_thread_pool_create(), fb_thread_count(job->params.threads)}};
    fb_arena *arena = &self->arena;
    self->placings = fb_haar_place_for(plan, job->params.layout == FB_LAYOUT_PHASES,
                                       BAND_HEIGHT + plan->cascade->shape.height, arena);
    self->bands = fb_arena_alloc(arena, list_bands(plan, NULL), sizeof(band));
    self->band_count = list_bands(plan, self->bands);
    self->workspaces = fb_arena_alloc(arena, (size_t)self->threads.count, sizeof(workspace));
    for (int i = 0; self->workspaces && i < self->threads.count; i++)
        self->workspaces[i] =
            (workspace){fb_haar_integrals_for(plan, self->placings.words, arena),
                        fb_arena_alloc(arena, plan->width + FB_HAAR_SLACK_WORDS, sizeof(float)),
                        fb_arena_alloc(arena, plan->width, sizeof(uint32_t))};
    return arena->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static void close_scanner(void *state)
{
    fb_thread_pool_free(((scanner *)state)->threads.pool);
    fb_arena_free(&((scanner *)state)->arena);
    free(state);
}

static fb_status check_kernel(const fb_method_info *info, const fb_params *params, fb_error *error)
{
    (void)info;
    size_t build;
    return fb_cpu_build_choose("haar-fast", params->kernel, &build, error);
}

const fb_haar_method fb_haar_fast = {
    .info = {"haar-fast", "SIMD across neighbouring windows in the phase layout, with threads",
             FB_PARAMS_THREADS | FB_PARAMS_KERNEL | FB_PARAMS_LAYOUT, .check = check_kernel},
    .open = open_scanner,
    .scan = scan,
    .close = close_scanner,
};
