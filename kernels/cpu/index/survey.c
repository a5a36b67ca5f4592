#include "cpu/index/survey.h"

#include <math.h>
#include <omp.h>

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

/* `boxes` has room for a low and a high corner per thread, `stride` floats each. */
static void enclose(fb_survey *survey, fb_matrix rows, const fb_cpu_kernels *kernels, int threads,
                    float *boxes, size_t stride, uint32_t *hashes)
{
    memcpy(survey->low, rows.values, rows.features * sizeof(float));
    memcpy(survey->high, rows.values, rows.features * sizeof(float));
    survey->integral = true;
#pragma omp parallel num_threads(threads)
    {
        float *low = boxes + 2 * stride * (size_t)omp_get_thread_num(), *high = low + stride;
        bool integral = true;
        memcpy(low, rows.values, rows.features * sizeof(float));
        memcpy(high, rows.values, rows.features * sizeof(float));
#pragma omp for schedule(dynamic, 512) nowait
        for (size_t row = 0; row < rows.rows; row++)
            hashes[row] = kernels->survey(fb_row(rows, row), rows.features, low, high, &integral);
#pragma omp critical(fb_survey)
        {
            kernels->survey(low, rows.features, survey->low, survey->high, &integral);
            kernels->survey(high, rows.features, survey->low, survey->high, &integral);
            survey->integral &= integral;
        }
    }
}

bool fb_survey_rows(fb_survey *survey, fb_matrix rows, bool distinct, const fb_cpu_kernels *kernels,
                    int threads, fb_arena *arena)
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
    float *boxes = fb_arena_alloc(&scratch, 2 * stride, (size_t)threads * sizeof *boxes);
    const bool allocated = !arena->failed && !scratch.failed;
    if (allocated) {
        enclose(survey, rows, kernels, threads, boxes, stride, hashes);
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
