/* Compiled once for each instruction set (builds.h). Everything is a sum of squared differences,
 * so there is no cancellation to guard against. */
#include "cpu/rsfk/kernels.h"

#include "core/memory.h"

#include <math.h>

/* One register of the instruction set, and one of the narrowest. Neither needs alignment. */
typedef float vector __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(4), may_alias));
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

enum {
    WIDTH = sizeof(vector) / sizeof(float),
    PARTS = FB_RSFK_PANEL / WIDTH, /* registers for 16 sums */
    PANEL_ROWS = 8 / PARTS,        /* eight independent sums hide the latency of adding */
    LINE_ROWS = PARTS > 2 ? 2 : 4
};

/* Repeats the last row past the end, so that loops can work in whole groups. */
static const float *chosen_row(fb_matrix rows, const uint32_t *chosen, size_t count, size_t i)
{
    return fb_row(rows, chosen[fb_min_size(i, count - 1)]);
}

/* Features f to f + 3 of four rows. The compiler turns each of these lists into one shuffle. */
static inline void transpose(const float *const from[4], size_t f, quad columns[4])
{
    const quad a = *(const quad *)(from[0] + f), b = *(const quad *)(from[1] + f);
    const quad c = *(const quad *)(from[2] + f), d = *(const quad *)(from[3] + f);
    const quad ab_low = {a[0], b[0], a[1], b[1]}, ab_high = {a[2], b[2], a[3], b[3]};
    const quad cd_low = {c[0], d[0], c[1], d[1]}, cd_high = {c[2], d[2], c[3], d[3]};
    columns[0] = (quad){ab_low[0], ab_low[1], cd_low[0], cd_low[1]};
    columns[1] = (quad){ab_low[2], ab_low[3], cd_low[2], cd_low[3]};
    columns[2] = (quad){ab_high[0], ab_high[1], cd_high[0], cd_high[1]};
    columns[3] = (quad){ab_high[2], ab_high[3], cd_high[2], cd_high[3]};
}

static void pack(fb_matrix rows, const uint32_t *chosen, size_t count, float *panel)
{
    const float *from[FB_RSFK_PANEL];
    for (size_t i = 0; i < FB_RSFK_PANEL; i++)
        from[i] = chosen_row(rows, chosen, count, i);
    size_t f = 0;
    for (; f + 4 <= rows.features; f += 4) {
        for (size_t i = 0; i < FB_RSFK_PANEL; i += 4) {
            quad columns[4];
            transpose(from + i, f, columns);
            for (size_t j = 0; j < 4; j++)
                *(quad *)(panel + (f + j) * FB_RSFK_PANEL + i) = columns[j];
        }
    }
    for (; f < rows.features; f++) {
        for (size_t i = 0; i < FB_RSFK_PANEL; i++)
            panel[f * FB_RSFK_PANEL + i] = from[i][f];
    }
}

static void to_panel(fb_matrix rows, const uint32_t *chosen, size_t count, const float *panel,
                     float *distances)
{
    for (size_t first = 0; first < count; first += PANEL_ROWS) {
        const float *row[PANEL_ROWS];
        vector sums[PANEL_ROWS][PARTS] = {0};
        for (size_t i = 0; i < PANEL_ROWS; i++)
            row[i] = chosen_row(rows, chosen, count, first + i);
        for (size_t f = 0; f < rows.features; f++) {
            const vector *column = (const vector *)(panel + f * FB_RSFK_PANEL);
            for (size_t i = 0; i < PANEL_ROWS; i++) {
                for (size_t part = 0; part < PARTS; part++) {
                    const vector difference = column[part] - row[i][f];
                    sums[i][part] += difference * difference;
                }
            }
        }
        for (size_t i = 0; i < PANEL_ROWS; i++) {
            vector *to = (vector *)(distances + fb_min_size(first + i, count - 1) * FB_RSFK_PANEL);
            for (size_t part = 0; part < PARTS; part++)
                to[part] = sums[i][part];
        }
    }
}

/* Adds up 16 partial sums and the features from `f` on, in one order for all widths. */
static float finish_sum(const vector partial[PARTS], const float *a, const float *b, size_t f,
                        size_t features)
{
    quad quads[4];
    memcpy(quads, partial, sizeof quads);
    quad sum = (quads[0] + quads[2]) + (quads[1] + quads[3]);
    for (; f + 4 <= features; f += 4) {
        const quad difference = *(const quad *)(a + f) - *(const quad *)(b + f);
        sum += difference * difference;
    }
    return (sum[0] + sum[2]) + (sum[1] + sum[3]) + fb_euclidean(a + f, b + f, features - f);
}

static void to_rows(const float *point, fb_matrix rows, const uint32_t *chosen, size_t count,
                    float *distances)
{
    const size_t whole = rows.features - rows.features % FB_RSFK_PANEL;
    for (size_t first = 0; first < count; first += LINE_ROWS) {
        const float *row[LINE_ROWS], *next[LINE_ROWS];
        vector sums[LINE_ROWS][PARTS] = {0};
        for (size_t i = 0; i < LINE_ROWS; i++) {
            row[i] = chosen_row(rows, chosen, count, first + i);
            next[i] = chosen_row(rows, chosen, count, first + LINE_ROWS + i);
        }
        for (size_t f = 0; f < whole; f += FB_RSFK_PANEL) {
            for (size_t i = 0; i < LINE_ROWS; i++) {
                __builtin_prefetch(next[i] + f);
                for (size_t part = 0; part < PARTS; part++) {
                    const vector difference =
                        ((const vector *)(point + f))[part] - ((const vector *)(row[i] + f))[part];
                    sums[i][part] += difference * difference;
                }
            }
        }
        for (size_t i = 0; i < LINE_ROWS && first + i < count; i++)
            distances[first + i] = finish_sum(sums[i], point, row[i], whole, rows.features);
    }
}

static void to_rows_exactly(const float *point, fb_matrix rows, const uint32_t *chosen,
                            size_t count, float *distances)
{
    const float *from[FB_RSFK_PANEL];
    quad sums[FB_RSFK_PANEL / 4] = {0};
    for (size_t i = 0; i < FB_RSFK_PANEL; i++)
        from[i] = chosen_row(rows, chosen, count, i);
    size_t f = 0;
    for (; f + 4 <= rows.features; f += 4) {
        for (size_t i = 0; i < FB_RSFK_PANEL / 4; i++) {
            quad columns[4];
            transpose(from + 4 * i, f, columns);
            for (size_t j = 0; j < 4; j++) {
                const quad difference = columns[j] - point[f + j];
                sums[i] += difference * difference;
            }
        }
    }
    memcpy(distances, sums, sizeof sums);
    for (; f < rows.features; f++) {
        for (size_t i = 0; i < count; i++)
            distances[i] += (from[i][f] - point[f]) * (from[i][f] - point[f]);
    }
}

static void widen(const float *row, size_t features, float *low, float *high)
{
#pragma omp simd
    for (size_t f = 0; f < features; f++) {
        low[f] = row[f] < low[f] ? row[f] : low[f];
        high[f] = row[f] > high[f] ? row[f] : high[f];
    }
}

/* Scaling rounds twice, by under 2^-22 of a value that is at most 255 plus what it loses. */
static float encode(const float *row, size_t features, fb_rsfk_grid grid, uint8_t *restrict code)
{
    float lost = 0;
#pragma omp simd reduction(+ : lost)
    for (size_t f = 0; f < features; f++) {
        const float scaled = (row[f] - grid.origin[f]) * grid.scale;
        const float raised = scaled > 0 ? scaled : 0;
        const int whole = (int)((raised < UINT8_MAX ? raised : UINT8_MAX) + 0.5F);
        code[f] = (uint8_t)whole;
        lost += (scaled - (float)whole) * (scaled - (float)whole);
    }
    return sqrtf(lost) * (1 + fb_rsfk_rounding(features)) + sqrtf((float)features) * 0x1p-14F;
}

/* Two features in one lane, so that the compiler widens them with a mask and a shift. */
typedef uint16_t byte_pair __attribute__((may_alias));

static int32_t code_distance(const byte_pair *a, const byte_pair *b, size_t steps)
{
    int32_t evens = 0, odds = 0;
    for (size_t i = 0; i < steps * (FB_RSFK_CODE_STEP / 2); i++) {
        const int16_t even = (int16_t)((a[i] & UINT8_MAX) - (b[i] & UINT8_MAX));
        const int16_t odd = (int16_t)((a[i] >> 8) - (b[i] >> 8));
        evens += even * even;
        odds += odd * odd;
    }
    return evens + odds;
}

static void to_codes(const uint8_t *code, const fb_rsfk_codes *codes, const uint32_t *chosen,
                     size_t count, float *distances)
{
    enum { AHEAD = 4, RUN_BYTES = 1 << 15 }; /* a run's sum fits 31 bits */
    const size_t width = codes->width;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *other = codes->bytes + chosen[i] * width;
        const uint8_t *next = codes->bytes + chosen[fb_min_size(i + AHEAD, count - 1)] * width;
        for (size_t at = 0; at < width; at += FB_RSFK_CODE_STEP)
            __builtin_prefetch(next + at);
        int64_t sum = 0;
        for (size_t at = 0; at < width; at += RUN_BYTES)
            sum += code_distance((const byte_pair *)(code + at), (const byte_pair *)(other + at),
                                 fb_min_size(RUN_BYTES, width - at) / FB_RSFK_CODE_STEP);
        distances[i] = (float)sum;
    }
}

const fb_rsfk_kernels FB_BUILD_TABLE = {FB_BUILD_NAME,   pack,  to_panel, to_rows,
                                        to_rows_exactly, widen, encode,   to_codes};
