/* haar-plain and haar-phase: one window at a time, on one thread. They differ only in the layout
 * of the integral images. */
#include "haar/methods/detector.h"
#include "haar/window.h"

#include <stdlib.h>

typedef struct {
    const fb_haar_job *job;
    bool phased;
    fb_haar_placings placings;
    fb_haar_integrals integrals;
    fb_arena arena;
} scanner;

typedef enum { ACCEPTED, REJECTED, REJECTED_AT_ONCE } verdict;

static verdict judge(const scanner *self, const fb_haar_placed *placed, const fb_haar_chain *chain,
                     size_t origin)
{
    const uint32_t *sums = self->integrals.sums + origin, *squares = self->integrals.squares;
    const fb_haar_weak *inner = &placed->inner;
    float norm = 1;
    if (squares)
        norm = fb_haar_norm(placed->inner_area, fb_haar_weigh(inner, inner->weights, sums),
                            fb_haar_weigh(inner, inner->weights, squares + origin));
    verdict found = norm > 0 ? ACCEPTED : REJECTED;
    for (size_t i = 0; i < chain->stages && (found == ACCEPTED || !self->job->early_exit); i++) {
        const fb_haar_stage *stage = &placed->cascade->stages[chain->first_stage + i];
        /* Being volatile, it is worked out even where the verdict is known. */
        const volatile int64_t sum = fb_haar_stage_sum(placed, stage, sums, norm);
        if (sum < 0 && found == ACCEPTED)
            found = i == 0 ? REJECTED_AT_ONCE : REJECTED;
    }
    return found;
}

/* `hit` names the frame, the chain and the level. */
static void scan_level(const scanner *self, fb_haar_hit hit, fb_haar_hits *hits)
{
    const fb_haar_plan *plan = &self->job->plan;
    const fb_haar_level *level = &plan->levels[hit.level];
    const fb_haar_placed *placed = fb_haar_placed_at(&self->placings, plan, hit.level);
    const size_t stride = level->step / placed->layout.step;
    for (uint32_t row = 0; row < level->rows; row++) {
        hit.y = row * level->step;
        const size_t origin = fb_haar_offset(placed->layout, 0, hit.y);
        bool skipped = false;
        for (uint32_t column = 0; column < level->columns; column++) {
            verdict found = REJECTED;
            if (!skipped || !self->job->early_exit)
                found = judge(self, placed, &plan->cascade->chains[hit.chain],
                              origin + column * stride);
            hit.x = column * level->step;
            if (!skipped && found == ACCEPTED)
                fb_haar_hits_add(hits, hit);
            skipped = !skipped && found == REJECTED_AT_ONCE && fb_haar_plan_skips(plan);
        }
    }
}

static fb_status scan(void *state, fb_frames frames, fb_haar_hits *hits, fb_trace *trace,
                      fb_error *error)
{
    (void)error;
    const scanner *self = state;
    const fb_haar_plan *plan = &self->job->plan;
    fb_haar_hit hit;
    for (hit.frame = 0; hit.frame < frames.count; hit.frame++) {
        for (hit.level = 0; hit.level < plan->level_count; hit.level++) {
            const fb_haar_level *level = &plan->levels[hit.level];
            fb_haar_integrate(
                plan, level, fb_frames_part(frames, hit.frame, 1).pixels, 0, level->height,
                fb_haar_placed_at(&self->placings, plan, hit.level)->layout, &self->integrals);
            for (hit.chain = 0; hit.chain < plan->cascade->shape.chains; hit.chain++)
                scan_level(self, hit, hits);
        }
    }
    fb_trace_path(trace, "plain %s", self->phased ? "phases" : "rows");
    return FB_OK;
}

static fb_status open_scanner(const fb_haar_job *job, bool phased, void **state, fb_error *error)
{
    scanner *self = *state = calloc(1, sizeof *self);
    if (!self)
        return FB_OUT_OF_MEMORY(error);
    self->job = job;
    self->phased = phased;
    self->placings =
        fb_haar_place_for(&job->plan, phased, job->plan.levels[0].height, &self->arena);
    self->integrals = fb_haar_integrals_for(&job->plan, self->placings.words, &self->arena);
    return self->arena.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static fb_status open_rows(const fb_haar_job *job, void **state, fb_error *error)
{
    return open_scanner(job, false, state, error);
}

static fb_status open_phases(const fb_haar_job *job, void **state, fb_error *error)
{
    return open_scanner(job, true, state, error);
}

static void close_scanner(void *state)
{
    fb_arena_free(&((scanner *)state)->arena);
    free(state);
}

const fb_haar_method fb_haar_plain = {
    .info = {"haar-plain", .summary = "one window at a time, on one thread"},
    .open = open_rows,
    .scan = scan,
    .close = close_scanner,
};

const fb_haar_method fb_haar_phase = {
    .info = {"haar-phase", .summary = "the same, with the integral images in the phase layout"},
    .open = open_phases,
    .scan = scan,
    .close = close_scanner,
};
