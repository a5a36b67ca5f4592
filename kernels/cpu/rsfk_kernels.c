/* Compiled once for each instruction set, with FB_RSFK_TABLE and FB_RSFK_NAME defined. Everything
 * is a sum of squared differences, so there is no cancellation to guard against. */
#include "cpu/rsfk_kernels.h"

#include "core/memory.h"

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
    return (sum[0] + sum[2]) + (sum[1] + sum[3]) + fb_distance(a + f, b + f, features - f);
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

const fb_rsfk_kernels FB_RSFK_TABLE = {FB_RSFK_NAME, pack, to_panel, to_rows, to_rows_exactly};
