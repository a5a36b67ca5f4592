#include "haar/image/image.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

fb_status fb_image_allocate(fb_image *image, size_t width, size_t height, size_t channels,
                            fb_error *error)
{
    if (width == 0 || height == 0 || fb_max_size(width, height) > FB_IMAGE_LONGEST_SIDE ||
        width * height > FB_IMAGE_MOST_PIXELS)
        return FB_FAIL(error, FB_INVALID,
                       "an image of %zu x %zu is not supported: its sides must be from 1 to %d, "
                       "with at most %d pixels",
                       width, height, FB_IMAGE_LONGEST_SIDE, FB_IMAGE_MOST_PIXELS);
    *image = (fb_image){width, height, channels, fb_alloc(width * height, channels)};
    return image->pixels ? FB_OK : FB_OUT_OF_MEMORY(error);
}

void fb_image_free(fb_image *image)
{
    free(image->pixels);
    *image = (fb_image){0};
}

/* ITU-R BT.601's weights, in 15 bits. */
static uint8_t grey_of(const uint8_t *rgb)
{
    return (uint8_t)((9798 * rgb[0] + 19235 * rgb[1] + 3735 * rgb[2] + (1 << 14)) >> 15);
}

fb_status fb_image_convert(const fb_image *image, size_t channels, fb_image *copy, fb_error *error)
{
    FB_TRY(fb_image_allocate(copy, image->width, image->height, channels, error));
    const size_t pixels = image->width * image->height;
    if (channels == image->channels) {
        memcpy(copy->pixels, image->pixels, pixels * channels);
        return FB_OK;
    }
    for (size_t i = 0; i < pixels; i++) {
        if (channels == 1)
            copy->pixels[i] = grey_of(image->pixels + 3 * i);
        else
            memset(copy->pixels + 3 * i, image->pixels[i], 3);
    }
    return FB_OK;
}

void fb_image_outline(fb_image *image, size_t x, size_t y, size_t width, size_t height)
{
    static const uint8_t green[] = {0, UINT8_MAX, 0};
    const size_t thickness = 1 + fb_max_size(image->width, image->height) / 500;
    for (size_t row = 0; row < height; row++) {
        for (size_t column = 0; column < width; column++) {
            if (fb_min_size(row, height - 1 - row) < thickness ||
                fb_min_size(column, width - 1 - column) < thickness)
                memcpy(image->pixels + ((y + row) * image->width + x + column) * sizeof green,
                       green, sizeof green);
        }
    }
}
