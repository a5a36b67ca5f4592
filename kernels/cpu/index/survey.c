#include "cpu/index/survey.h"

#include <math.h>

static bool same_row(const float *a, const float *b, size_t features)
{
    int same = 1;
    for (size_t f = 0; f < features; f++)
        same &= a[f] == b[f];
    return same;
}

/* `table` has `slots` entries, a power of two. */
static void find_originals(fb_matrix rows, const uint32_t *hashes, uint32_t *table, size_t slots,
                           uint32_t *original)
{
    memset(table, 0xff, slots * sizeof *table);
    for (uint32_t row = 0; row < rows.rows; row++) {
        size_t slot = hashes[row] & (slots - 1);
        while (table[slot] != FB_NO_ROW &&
               (hashes[table[slot]] != hashes[row] ||
                !same_row(fb_row(rows, table[slot]), fb_row(rows, row), rows.features)))
            slot = (slot + 1) & (slots - 1);
        if (table[slot] == FB_NO_ROW)
            table[slot] = row;
        original[row] = table[slot];
    }
}

typedef struct {
    fb_matrix rows;
    const fb_cpu_kernels *kernels;
    float *boxes; /* a low and a high corner per thread, `stride` floats each */
    size_t stride;
    uint32_t *hashes;
    bool integral;
} enclosing;

static void enclose_some(void *state, size_t first, size_t end, int thread)
{
    enclosing *work = state;
    float *low = work->boxes + 2 * work->stride * (size_t)thread;
    bool integral = true;
    for (size_t row = first; row < end; row++)
        work->hashes[row] = work->kernels->survey(fb_row(work->rows, row), work->rows.features, low,
                                                  low + work->stride, &integral);
    if (!integral)
        __atomic_store_n(&work->integral, false, __ATOMIC_RELAXED);
}

static void enclose(fb_survey *survey, enclosing work, fb_threads threads)
{
    const size_t features = work.rows.features, corners = 2 * (size_t)threads.count;
    memcpy(survey->low, work.rows.values, features * sizeof(float));
    memcpy(survey->high, work.rows.values, features * sizeof(float));
    for (size_t i = 0; i < corners; i++)
        memcpy(work.boxes + i * work.stride, work.rows.values, features * sizeof(float));
    fb_parallel_for(threads, work.rows.rows, fb_grain(features), enclose_some, &work);
    survey->integral = work.integral;
    for (size_t i = 0; i < corners; i++)
        work.kernels->survey(work.boxes + i * work.stride, features, survey->low, survey->high,
                             &survey->integral);
}

bool fb_survey_rows(fb_survey *survey, fb_matrix rows, bool distinct, const fb_cpu_kernels *kernels,
                    fb_threads threads, fb_arena *arena)
{
    *survey = (fb_survey){
        .low = fb_arena_alloc(arena, rows.features, sizeof(float)),
        .high = fb_arena_alloc(arena, rows.features, sizeof(float)),
        .original = distinct ? fb_arena_alloc(arena, rows.rows, sizeof(uint32_t)) : NULL,
        .kept = fb_arena_alloc(arena, rows.rows, sizeof(uint32_t)),
    };
    size_t slots = 1;
    while (distinct && slots < 3 * rows.rows)
        slots *= 2;
    /* A page each, so that the threads' prefetchers do not fight over lines. */
    const size_t stride = fb_divide_up(rows.features, 1024) * 1024;
    fb_arena scratch = {0};
    uint32_t *hashes = fb_arena_alloc(&scratch, rows.rows, sizeof *hashes);
    uint32_t *table = fb_arena_alloc(&scratch, slots, sizeof *table);
    float *boxes = fb_arena_alloc(&scratch, 2 * stride, (size_t)threads.count * sizeof *boxes);
    const bool allocated = !arena->failed && !scratch.failed;
    if (allocated) {
        enclose(survey, (enclosing){rows, kernels, boxes, stride, hashes, true}, threads);
        if (survey->original)
            find_originals(rows, hashes, table, slots, survey->original);
        for (uint32_t row = 0; row < rows.rows; row++) {
            if (!survey->original || survey->original[row] == row)
                survey->kept[survey->count++] = row;
        }
        if (survey->count == rows.rows)
            survey->original = NULL;
    }
    fb_arena_free(&scratch);
    return allocated;
}
