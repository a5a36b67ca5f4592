#include "cpu/index/survey.h"

#include <stdlib.h>

typedef struct {
    const fb_cpu_build *build;
    fb_survey *survey;
    float *boxes; /* a low and a high corner per thread, `stride` floats each */
    size_t stride;
    uint32_t *hashes;
} enclosing;

static void enclose(void *state, size_t first, size_t end, int thread)
{
    const enclosing *work = state;
    const fb_matrix rows = work->build->rows;
    const uint32_t *members = work->survey->members;
    float *low = work->boxes + 2 * work->stride * (size_t)thread;
    bool integral = true;
    for (size_t i = first; i < end; i++) {
        const uint32_t hash =
            work->build->kernels->survey(fb_row(rows, members ? members[i] : i), rows.features, low,
                                         low + work->stride, &integral);
        if (work->hashes)
            work->hashes[i] = hash;
    }
    if (!integral)
        __atomic_store_n(&work->survey->integral, false, __ATOMIC_RELAXED);
}

bool fb_survey_rows(const fb_cpu_build *build, fb_survey *survey, uint32_t *hashes)
{
    const size_t features = build->rows.features, corners = 2 * (size_t)build->threads.count;
    /* A page each, so that the threads' prefetchers do not fight over lines. */
    const size_t stride = fb_divide_up(features, 1024) * 1024;
    survey->low = fb_arena_alloc(build->arena, features, 2 * sizeof(float));
    float *boxes = survey->low ? fb_alloc(stride, corners * sizeof *boxes) : NULL;
    if (!boxes)
        return false;
    survey->high = survey->low + features;
    survey->integral = true;
    const float *start = fb_row(build->rows, survey->members ? survey->members[0] : 0);
    memcpy(survey->low, start, features * sizeof *start);
    memcpy(survey->high, start, features * sizeof *start);
    for (size_t i = 0; i < corners; i++)
        memcpy(boxes + i * stride, start, features * sizeof *start);
    fb_parallel_for(build->threads, survey->count, fb_grain(features + 16), enclose,
                    &(enclosing){build, survey, boxes, stride, hashes});
    for (size_t i = 0; i < corners; i++)
        build->kernels->widen(boxes + i * stride, features, survey->low, survey->high);
    free(boxes);
    return true;
}
