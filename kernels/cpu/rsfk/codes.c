#include "cpu/rsfk/codes.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const fb_rsfk_forest *forest;
    float *boxes;
    size_t stride;
} enclosing;

static void widen_box(void *state, size_t first, size_t end, int thread)
{
    const enclosing *work = state;
    const fb_matrix rows = work->forest->rows;
    float *low = work->boxes + 2 * work->stride * (size_t)thread;
    for (size_t row = first; row < end; row++)
        work->forest->kernels->widen(fb_row(rows, row), rows.features, low, low + work->stride);
}

/* Leaves the least of each feature in the first row of `boxes`, and returns the widest range. Each
 * thread has a row for its least values and one for its greatest, `stride` apart. */
static float enclose(const fb_rsfk_forest *forest, float *boxes, size_t stride)
{
    const fb_matrix rows = forest->rows;
    const size_t corners = 2 * (size_t)forest->threads.count;
    for (size_t i = 0; i < corners; i++)
        memcpy(boxes + i * stride, rows.values, rows.features * sizeof *boxes);
    fb_parallel_for(forest->threads, rows.rows, fb_grain(rows.features), widen_box,
                    &(enclosing){forest, boxes, stride});
    for (size_t i = 2; i < corners; i++)
        forest->kernels->widen(boxes + i * stride, rows.features, boxes, boxes + stride);
    float widest = 0;
    for (size_t f = 0; f < rows.features; f++)
        widest = fmaxf(widest, boxes[stride + f] - boxes[f]);
    return widest;
}

bool fb_rsfk_code_rows(fb_rsfk_forest *forest)
{
    enum { PAGE_FLOATS = 1024 }; /* so that threads share no lines, prefetched or not */
    const size_t stride = fb_divide_up(forest->rows.features, PAGE_FLOATS) * PAGE_FLOATS;
    forest->grid.origin = fb_alloc(2 * stride, (size_t)forest->threads.count * sizeof(float));
    if (!forest->grid.origin)
        return false;
    const float widest = enclose(forest, forest->grid.origin, stride);
    forest->grid.scale = widest > 1e-30F ? UINT8_MAX / widest : 1;
    return fb_rsfk_encode(forest, forest->rows, &forest->codes);
}

typedef struct {
    const fb_rsfk_forest *forest;
    fb_matrix rows;
    const fb_rsfk_codes *codes;
} row_coding;

static void encode_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_coding *work = state;
    const fb_rsfk_codes *codes = work->codes;
    for (size_t row = first; row < end; row++) {
        uint8_t *code = codes->bytes + row * codes->width;
        memset(code + codes->width - FB_RSFK_CODE_STEP, 0, FB_RSFK_CODE_STEP);
        codes->residuals[row] = work->forest->kernels->encode(
            fb_row(work->rows, row), work->rows.features, work->forest->grid, code);
    }
}

bool fb_rsfk_encode(const fb_rsfk_forest *forest, fb_matrix rows, fb_rsfk_codes *codes)
{
    codes->width = fb_divide_up(rows.features, FB_RSFK_CODE_STEP) * FB_RSFK_CODE_STEP;
    codes->bytes = fb_alloc(rows.rows, codes->width);
    codes->residuals = fb_alloc(rows.rows, sizeof *codes->residuals);
    if (!codes->bytes || !codes->residuals)
        return false;
    fb_parallel_for(forest->threads, rows.rows, fb_grain(codes->width), encode_rows,
                    &(row_coding){forest, rows, codes});
    return true;
}

void fb_rsfk_free_codes(fb_rsfk_codes *codes)
{
    free(codes->bytes);
    free(codes->residuals);
}
