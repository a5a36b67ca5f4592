/* The vector code of rsfk-cpu. All instruction sets give the same bits. */
#ifndef FB_CPU_RSFK_KERNELS_H
#define FB_CPU_RSFK_KERNELS_H

#include "index/neighbor.h"

/* A panel holds 16 rows, transposed: feature f of row i is at [f * FB_RSFK_PANEL + i]. */
enum { FB_RSFK_PANEL = 16 };

/* A row's code is a byte per feature: (value - origin) * scale, clamped and rounded. */
typedef struct {
    float *origin;
    float scale;
} fb_rsfk_grid;

/* Codes are padded with zeros to a multiple of this many bytes. */
enum { FB_RSFK_CODE_STEP = 64 };

typedef struct {
    uint8_t *bytes;
    size_t width;
    float *residuals; /* at least the length that coding moved each row, in steps of the grid */
} fb_rsfk_codes;

typedef struct {
    const char *name;

    /* Makes a 64-byte aligned panel of `count` rows, at most 16; the last fills the rest. */
    void (*pack)(fb_matrix rows, const uint32_t *chosen, size_t count, float *panel);

    /* The exact distances from `count` rows to a panel's, into count x 16 `distances`. */
    void (*to_panel)(fb_matrix rows, const uint32_t *chosen, size_t count, const float *panel,
                     float *distances);

    /* The distances from one point to `count` rows. The sums run in another order than the exact
     * one, so they may differ from it in the last bits. */
    void (*to_rows)(const float *point, fb_matrix rows, const uint32_t *chosen, size_t count,
                    float *distances);

    /* The same, exactly, for 1 to 16 rows; `distances` has room for 16. */
    void (*to_rows_exactly)(const float *point, fb_matrix rows, const uint32_t *chosen,
                            size_t count, float *distances);

    /* Widens [low, high] to hold the row. */
    void (*widen)(const float *row, size_t features, float *low, float *high);

    /* Returns the residual, whose last bits depend on the instruction set. */
    float (*encode)(const float *row, size_t features, fb_rsfk_grid grid, uint8_t *code);

    /* The squared distances from one code to `count` others, in steps of the grid. */
    void (*to_codes)(const uint8_t *code, const fb_rsfk_codes *codes, const uint32_t *chosen,
                     size_t count, float *distances);
} fb_rsfk_kernels;

/* A float32 sum of this many squares, in any order, is well within this share of the true one. */
static inline float fb_rsfk_rounding(size_t features)
{
    return (float)(features + 16) * 0x1p-22F;
}

/* The kernels of that name, or for "" the best that this processor runs. */
fb_status fb_rsfk_choose_kernels(const char *name, const fb_rsfk_kernels **kernels,
                                 fb_error *error);

#endif
