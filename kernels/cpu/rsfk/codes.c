/* The copy of the rows at one byte a feature, which spares rsfk-cpu most of its memory traffic. */
#include "cpu/rsfk/stages.h"

#include "core/memory.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

/* Leaves the least of each feature in the first row of `boxes`, and returns the widest range. Each
 * thread has a row for its least values and one for its greatest, `stride` apart. */
static float enclose(const fb_rsfk_forest *forest, float *boxes, size_t stride)
{
    const fb_matrix rows = forest->rows;
    const size_t corners = 2 * (size_t)forest->threads;
    for (size_t i = 0; i < corners; i++)
        memcpy(boxes + i * stride, rows.values, rows.features * sizeof *boxes);
#pragma omp parallel for num_threads(forest->threads)
    for (size_t row = 0; row < rows.rows; row++) {
        float *low = boxes + 2 * stride * (size_t)omp_get_thread_num();
        forest->kernels->widen(fb_row(rows, row), rows.features, low, low + stride);
    }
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
    forest->grid.origin = fb_alloc(2 * stride, (size_t)forest->threads * sizeof(float));
    if (!forest->grid.origin)
        return false;
    const float widest = enclose(forest, forest->grid.origin, stride);
    forest->grid.scale = widest > 1e-30F ? UINT8_MAX / widest : 1;
    return fb_rsfk_encode(forest, forest->rows, &forest->codes);
}

bool fb_rsfk_encode(const fb_rsfk_forest *forest, fb_matrix rows, fb_rsfk_codes *codes)
{
    codes->width = fb_divide_up(rows.features, FB_RSFK_CODE_STEP) * FB_RSFK_CODE_STEP;
    codes->bytes = fb_alloc(rows.rows, codes->width);
    codes->residuals = fb_alloc(rows.rows, sizeof *codes->residuals);
    if (!codes->bytes || !codes->residuals)
        return false;
#pragma omp parallel for num_threads(forest->threads)
    for (size_t row = 0; row < rows.rows; row++) {
        uint8_t *code = codes->bytes + row * codes->width;
        memset(code + codes->width - FB_RSFK_CODE_STEP, 0, FB_RSFK_CODE_STEP);
        codes->residuals[row] =
            forest->kernels->encode(fb_row(rows, row), rows.features, forest->grid, code);
    }
    return true;
}

void fb_rsfk_free_codes(fb_rsfk_codes *codes)
{
    free(codes->bytes);
    free(codes->residuals);
}
