#include "cpu/index/axes.h"

#include "core/random.h"
#include "cpu/index/basis.h"
#include "index/backend.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST = 16000,
    LEAST_FEATURES = 48,
    ROWS_PER_AXIS = 40, /* fewer do not repay the fitting */
    PROBES = 32,
    TRIAL_ROWS = 1024,
};

static double squared_length(const float *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
    for (size_t i = 0; i < count; i++)
        sum += (double)values[i] * values[i];
    return sum;
}

void fb_axes_project(const fb_axes *axes, const fb_cpu_kernels *kernels, fb_matrix matrix,
                     const uint32_t *rows, size_t count, float *room, float *points, float *lengths)
{
    for (size_t i = 0; i < count; i++) {
        const float *row = fb_row(matrix, rows[i]);
        float *centred = room + i * matrix.features, square = 0;
#pragma omp simd reduction(+ : square) simdlen(16)
        for (size_t f = 0; f < matrix.features; f++) {
            centred[f] = row[f] - axes->centre[f];
            square += centred[f] * centred[f];
        }
        lengths[i] = sqrtf(square);
    }
    kernels->multiply((fb_matrix){room, count, matrix.features}, axes->basis, points);
}

float fb_axes_encode(const fb_axes *axes, const float *point, float length, int32_t *words)
{
    const size_t count = axes->basis.features;
    const float scale = (float)fmin(axes->scale, LONGEST / sqrt(squared_length(point, count)));
    int16_t values[2 * UINT8_MAX];
    int32_t norm = 0;
    for (size_t stage = 0; stage < axes->stages; stage++) {
        for (size_t i = 2 * fb_stage_words(stage); i < 2 * fb_stage_words(stage + 1); i++) {
            const int32_t whole = (int32_t)(point[i] * scale + 0x1.8p23F - 0x1.8p23F);
            values[i] = (int16_t)(-2 * whole);
            norm += whole * whole;
        }
        words[count / 2 + stage] = norm;
    }
    memcpy(words, values, count * sizeof *values);
    /* Each coordinate is a float32 sum over the features, and is then rounded to a whole number. */
    const double share = (double)(axes->basis.rows + 8) * 0x1p-23;
    return (float)(sqrt((double)count) * (0.51 + share * axes->stretch * axes->scale * length));
}

typedef struct {
    const fb_cpu_build *build;
    const fb_axes *axes;
    const uint32_t *rows;
    float *room, *points, *lengths;
} projection;

static void project_some(void *state, size_t first, size_t end, int thread)
{
    const projection *work = state;
    const fb_matrix matrix = work->build->rows;
    fb_axes_project(work->axes, work->build->kernels, matrix, work->rows + first, end - first,
                    work->room + (size_t)thread * FB_PROJECTED_TOGETHER * matrix.features,
                    work->points + first * work->axes->basis.features, work->lengths + first);
}

static bool project_all(projection work, size_t count)
{
    const fb_threads threads = work.build->threads;
    work.room = fb_alloc((size_t)threads.count * FB_PROJECTED_TOGETHER,
                         work.build->rows.features * sizeof(float));
    if (!work.room)
        return false;
    fb_parallel_for(threads, count, FB_PROJECTED_TOGETHER, project_some, &work);
    free(work.room);
    return true;
}

bool fb_axes_project_members(const fb_cpu_build *build, const fb_survey *survey, fb_axes *axes,
                             float *points, float *lengths)
{
    if (!project_all((projection){build, axes, survey->members, NULL, points, lengths},
                     survey->count))
        return false;
    float longest = 1e-11F;
    for (size_t i = 0; i < survey->count; i++)
        longest = lengths[i] > longest ? lengths[i] : longest;
    axes->scale = LONGEST / longest;
    return true;
}

/* Some rows against others: how many does each stage leave within the nearest one's distance? */
typedef struct {
    const fb_cpu_build *build;
    size_t stages, count;
    uint32_t rows[TRIAL_ROWS];
    float *points;
    size_t left[FB_MOST_STAGES];
} axes_trial;

static void try_probe(void *state, size_t probe, size_t end, int thread)
{
    (void)end, (void)thread;
    axes_trial *trial = state;
    const fb_matrix rows = trial->build->rows;
    const fb_matrix points = {trial->points, trial->count, 2 * fb_stage_words(trial->stages)};
    probe *= trial->count / PROBES;
    fb_neighbor others[TRIAL_ROWS];
    for (size_t i = 0; i < trial->count; i++)
        others[i].row = trial->rows[i];
    trial->build->kernels->measure(fb_row(rows, trial->rows[probe]), rows, others, trial->count);
    float radius = INFINITY;
    for (size_t i = 0; i < trial->count; i++)
        radius = i != probe && others[i].distance < radius ? others[i].distance : radius;
    size_t left[FB_MOST_STAGES] = {0};
    for (size_t i = 0; i < trial->count; i++) {
        float sum = others[i].distance > radius ? 0 : INFINITY;
        for (size_t stage = 0; stage < trial->stages && sum <= radius; stage++) {
            const size_t from = 2 * fb_stage_words(stage);
            sum += fb_euclidean(fb_row(points, probe) + from, fb_row(points, i) + from,
                                2 * fb_stage_words(stage + 1) - from);
            left[stage] += sum <= radius;
        }
    }
    for (size_t stage = 0; stage < trial->stages; stage++)
        fb_claim(&trial->left[stage], left[stage]);
}

/* The stages that cost least, or 0 if plain tiles do. The unit is one feature of one pair in a
 * 16-bit tile. */
static size_t cheapest_stages(const axes_trial *trial, size_t rows)
{
    const double features = (double)trial->build->rows.features;
    const double alone = 8; /* a pair that is scored by itself costs this much more */
    double least = features * (trial->build->kernels->quick_bytes ? 0.4 : 0.6), spent = 0, busy = 1;
    size_t best = 0;
    for (size_t stage = 0; stage < trial->stages; stage++) {
        const double width = 2 * (double)(fb_stage_words(stage + 1) - fb_stage_words(stage));
        const double left = (double)trial->left[stage] / (double)(PROBES * trial->count);
        spent += (width + 8) * busy + 4 * width * features / (double)rows;
        busy = fmin(1, 8 * left);
        const double cost = spent + features * fmin(1, alone * left);
        if (cost < least) {
            least = cost;
            best = stage + 1;
        }
    }
    return best;
}

static bool try_axes(const fb_cpu_build *build, const fb_survey *survey, fb_axes *axes)
{
    axes_trial trial = {build, axes->stages, fb_min_size(survey->count / 8, TRIAL_ROWS),
                        {0},   NULL,         {0}};
    trial.points = fb_alloc(trial.count, (axes->basis.features + 1) * sizeof(float));
    if (!trial.points)
        return false;
    const size_t stride = survey->count / trial.count;
    for (size_t i = 0; i < trial.count; i++)
        trial.rows[i] = survey->members[i * stride + fb_mix(~i) % stride];
    const bool done = project_all((projection){build, axes, trial.rows, NULL, trial.points,
                                               trial.points + trial.count * axes->basis.features},
                                  trial.count);
    if (done) {
        fb_parallel_for(build->threads, PROBES, 1, try_probe, &trial);
        axes->stages = cheapest_stages(&trial, survey->count);
    }
    free(trial.points);
    return done;
}

bool fb_axes_choose(const fb_cpu_build *build, const fb_survey *survey, fb_axes *axes)
{
    const size_t features = build->rows.features;
    const bool forced = fb_route_has(build->route, "axes");
    const size_t most =
        forced ? features : fb_min_size(features * 2 / 3, survey->count / ROWS_PER_AXIS);
    *axes = (fb_axes){.stages = forced};
    while (axes->stages < FB_MOST_STAGES && 2 * fb_stage_words(axes->stages + 1) <= most)
        axes->stages++;
    if (!forced && (features < LEAST_FEATURES || axes->stages < 2)) {
        axes->stages = 0;
        return true;
    }
    const size_t fitted = 2 * fb_stage_words(axes->stages);
    float *centre = fb_arena_alloc(build->arena, features, sizeof *centre);
    float *basis = fb_arena_alloc(build->arena, features, fitted * sizeof *basis);
    if (build->arena->failed || !fb_fit_basis(build, survey, fitted, centre, basis))
        return false;
    axes->centre = centre;
    axes->basis = (fb_matrix){basis, features, fitted};
    if (!forced && !try_axes(build, survey, axes))
        return false;
    const size_t count = axes->basis.features = 2 * fb_stage_words(axes->stages);
    for (size_t f = 0; f < features; f++)
        memmove(basis + f * count, basis + f * fitted, count * sizeof *basis);
    return fb_measure_stretch(build, axes->basis, &axes->stretch);
}
