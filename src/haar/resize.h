/* Bilinear resizing in fixed point, bit for bit as OpenCV's INTER_LINEAR_EXACT. */
#ifndef FB_HAAR_RESIZE_H
#define FB_HAAR_RESIZE_H

#include <stddef.h>
#include <stdint.h>

/* Where a column or row of the result comes from. The weights add up to 256. */
typedef struct {
    uint16_t near, far, near_weight, far_weight;
} fb_haar_tap;

/* Writes `to` taps, for a side of `from` pixels. */
void fb_haar_make_taps(size_t from, size_t to, fb_haar_tap *taps);

/* The two steps. Only the second rounds, so their order does not matter. */

static inline uint16_t fb_haar_blend_rows(const uint8_t *image, size_t width, size_t x,
                                          fb_haar_tap row)
{
    return (uint16_t)(image[row.near * width + x] * row.near_weight +
                      image[row.far * width + x] * row.far_weight);
}

static inline uint32_t fb_haar_blend_columns(uint32_t near, uint32_t far, fb_haar_tap column)
{
    return (near * column.near_weight + far * column.far_weight + (1U << 15)) >> 16;
}

static inline uint8_t fb_haar_resized_pixel(const uint8_t *image, size_t width, fb_haar_tap column,
                                            fb_haar_tap row)
{
    return (uint8_t)fb_haar_blend_columns(fb_haar_blend_rows(image, width, column.near, row),
                                          fb_haar_blend_rows(image, width, column.far, row),
                                          column);
}

#endif
