#include "haar/generate.h"

#include "core/random.h"
#include "core/sort.h"
#include "haar/window.h"

#include <string.h>

enum {
    SIDE = 24,
    STAGE_GROWTH = 4,
    ANSWER_RANGE = 1 << 16,
    SAMPLES = 1 << 15,
    FEWEST_SAMPLES = 16 /* with fewer survivors, a stage is set on the whole sample */
};

_Static_assert((FB_HAAR_BINS - 1) * UINT8_MAX * SIDE * SIDE < 1 << 24, "bins are exact in float");

static int32_t below(fb_random *random, int32_t bound)
{
    return (int32_t)fb_random_below(random, (uint64_t)bound);
}

/* A chequerboard of 2 x 1, 3 x 1 or 2 x 2 cells, lying or standing. */
static void draw_feature(fb_random *random, fb_haar_weak *weak)
{
    static const int32_t boards[][2] = {{2, 1}, {1, 2}, {3, 1}, {1, 3}, {2, 2}};
    const int32_t *board = boards[below(random, FB_COUNT(boards))];
    const int32_t width = 1 + below(random, SIDE / 2 / board[0]);
    const int32_t height = 1 + below(random, SIDE / 2 / board[1]);
    const int32_t x = below(random, SIDE - width * board[0] + 1);
    const int32_t y = below(random, SIDE - height * board[1] + 1);
    for (int32_t row = 0; row < board[1]; row++) {
        for (int32_t column = 0; column < board[0]; column++) {
            const fb_haar_rectangle cell = {x + column * width, y + row * height, width, height};
            fb_haar_add_rectangle(weak, cell, (row + column + 1) % 2, 1);
        }
    }
}

static void draw_cascade(const fb_cascade_recipe *recipe, fb_cascade *cascade)
{
    uint32_t stage = 0, weak = 0;
    for (size_t chain = 0; chain < recipe->chains; chain++) {
        fb_random random = {fb_seed_for(recipe->seed, chain + 1)};
        cascade->chains[chain] = (fb_haar_chain){stage, (uint32_t)recipe->stages};
        for (uint32_t i = 1; i <= recipe->stages; i++) {
            cascade->stages[stage++] = (fb_haar_stage){weak, .weaks = STAGE_GROWTH * i};
            for (const uint32_t end = weak + STAGE_GROWTH * i; weak < end; weak++) {
                draw_feature(&random, &cascade->weaks[weak]);
                for (size_t bin = 0; bin < FB_HAAR_BINS; bin++)
                    cascade->tables[(size_t)weak * FB_HAAR_BINS + bin] =
                        below(&random, ANSWER_RANGE) - ANSWER_RANGE / 2;
            }
        }
    }
}

typedef struct {
    uint8_t pixels[SIDE][SIDE];
} patch;

typedef struct {
    fb_haar_placed placed;
    patch *patches;
    uint32_t *alive;
    double *sums, *sorted;
} sample;

static void cut_patches(const fb_haar_plan *plan, fb_frames frames, uint64_t seed, patch *patches)
{
    fb_random random = {fb_seed_for(seed, 0)};
    for (patch *cut = patches; cut < patches + SAMPLES; cut++) {
        const fb_frames frame = fb_frames_part(frames, fb_random_below(&random, frames.count), 1);
        const fb_haar_hit at = fb_haar_plan_window(plan, fb_random_below(&random, plan->windows));
        const fb_haar_level *level = &plan->levels[at.level];
        const fb_haar_tap *columns = plan->taps + level->first_tap, *rows = columns + level->width;
        for (size_t y = 0; y < SIDE; y++) {
            for (size_t x = 0; x < SIDE; x++)
                cut->pixels[y][x] = fb_haar_resized_pixel(frame.pixels, frame.width,
                                                          columns[at.x + x], rows[at.y + y]);
        }
    }
}

/* The sum of the answers of a stage that has no threshold yet. */
static double answers_for(const sample *windows, const fb_haar_stage *stage, const patch *cut)
{
    uint32_t sums[(SIDE + 1) * (SIDE + 1)] = {0};
    for (size_t y = 0; y < SIDE; y++) {
        uint32_t *above = sums + y * (SIDE + 1) + 1, in_row = 0;
        for (size_t x = 0; x < SIDE; x++)
            above[SIDE + 1 + x] = above[x] + (in_row += cut->pixels[y][x]);
    }
    return (double)(fb_haar_stage_sum(&windows->placed, stage, sums, 1) >> FB_HAAR_LOW_BITS);
}

/* The least sum that passes. Equal sums share a fate: the one that comes nearer to the share. */
static double threshold_for(double *sums, size_t count, double rejection)
{
    fb_sort_numbers(sums, count);
    const size_t wanted = fb_min_size((size_t)(rejection * (double)count), count - 1);
    size_t first = wanted, end = wanted;
    while (first > 0 && sums[first - 1] == sums[wanted])
        first--;
    while (end < count && sums[end] == sums[wanted])
        end++;
    return sums[wanted] + (end - wanted < wanted - first);
}

static void set_thresholds(const sample *windows, fb_haar_stage *stages, size_t stage_count,
                           double rejection)
{
    size_t count = 0;
    for (fb_haar_stage *stage = stages; stage < stages + stage_count; stage++) {
        if (count < FEWEST_SAMPLES) {
            for (count = 0; count < SAMPLES; count++)
                windows->alive[count] = (uint32_t)count;
        }
        for (size_t i = 0; i < count; i++)
            windows->sums[i] = answers_for(windows, stage, &windows->patches[windows->alive[i]]);
        memcpy(windows->sorted, windows->sums, count * sizeof(double));
        const double threshold = threshold_for(windows->sorted, count, rejection);
        stage->high = -(int32_t)threshold;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (windows->sums[i] >= threshold)
                windows->alive[kept++] = windows->alive[i];
        }
        count = kept;
    }
}

static fb_status calibrate(const fb_cascade_recipe *recipe, const fb_haar_plan *plan,
                           fb_frames frames, fb_cascade *cascade, fb_error *error)
{
    fb_arena arena = {0};
    const sample windows = {fb_haar_place(cascade, fb_haar_layout_for(1, SIDE, SIDE), &arena),
                            fb_arena_alloc(&arena, SAMPLES, sizeof(patch)),
                            fb_arena_alloc(&arena, SAMPLES, sizeof(uint32_t)),
                            fb_arena_alloc(&arena, SAMPLES, sizeof(double)),
                            fb_arena_alloc(&arena, SAMPLES, sizeof(double))};
    const bool room = !arena.failed;
    if (room)
        cut_patches(plan, frames, recipe->seed, windows.patches);
    for (size_t chain = 0; room && chain < recipe->chains; chain++)
        set_thresholds(&windows, cascade->stages + chain * recipe->stages, recipe->stages,
                       recipe->rejection);
    fb_arena_free(&arena);
    return room ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_cascade_generate(const fb_cascade_recipe *recipe, fb_frames frames,
                              fb_haar_search search, fb_cascade *cascade, fb_error *error)
{
    const uint32_t chains = (uint32_t)recipe->chains, stages = (uint32_t)recipe->stages;
    const fb_haar_shape shape = {.kind = FB_HAAR_LOOKUP,
                                 .width = SIDE,
                                 .height = SIDE,
                                 .chains = chains,
                                 .stages = chains * stages,
                                 .weaks = chains * STAGE_GROWTH * stages * (stages + 1) / 2};
    FB_TRY(fb_cascade_allocate(cascade, shape, error));
    draw_cascade(recipe, cascade);
    fb_haar_plan plan;
    search.step = 1;
    fb_status status =
        fb_haar_plan_make(&plan, cascade, search, frames.width, frames.height, error);
    if (status == FB_OK && plan.windows > 0)
        status = calibrate(recipe, &plan, frames, cascade, error);
    fb_haar_plan_free(&plan);
    return status;
}
