/* The vector code of rsfk-cpu. All instruction sets give the same bits. */
#ifndef FB_CPU_RSFK_KERNELS_H
#define FB_CPU_RSFK_KERNELS_H

#include "scan/distance.h"

/* A panel holds 16 rows, transposed: feature f of row i is at [f * FB_RSFK_PANEL + i]. */
enum { FB_RSFK_PANEL = 16 };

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
} fb_rsfk_kernels;

/* The kernels of that name, or for "" the best that this processor runs. */
fb_status fb_rsfk_choose_kernels(const char *name, const fb_rsfk_kernels **kernels,
                                 fb_error *error);

#endif
