/* Images of 8 bits a sample, and their files. */
#ifndef FB_HAAR_IMAGE_IMAGE_H
#define FB_HAAR_IMAGE_IMAGE_H

#include "core/error.h"

#include <stdbool.h>
#include <stdio.h>

enum { FB_IMAGE_LONGEST_SIDE = 1 << 15, FB_IMAGE_MOST_PIXELS = 1 << 27 };

/* Starts as {0}. Free it even after a failure. */
typedef struct {
    size_t width, height;
    size_t channels; /* 1 for grey, or 3 for red, green and blue */
    uint8_t *pixels;
} fb_image;

/* Uninitialised. Refuses an empty image, and one beyond the limits. */
fb_status fb_image_allocate(fb_image *image, size_t width, size_t height, size_t channels,
                            fb_error *error);
void fb_image_free(fb_image *image);

/* A copy with 1 or 3 channels. Grey is as OpenCV's cvtColor makes it. */
fb_status fb_image_convert(const fb_image *image, size_t channels, fb_image *copy, fb_error *error);

/* Draws the inside edge of a rectangle in green. It lies within the image, which has colour. */
void fb_image_outline(fb_image *image, size_t x, size_t y, size_t width, size_t height);

/* The format is recognised by the content. */
fb_status fb_image_read(const char *path, fb_image *image, fb_error *error);

/* The format goes by the extension; one that this build cannot write is refused. */
fb_status fb_image_check_writable(const char *path, fb_error *error);
fb_status fb_image_write(const char *path, const fb_image *image, fb_error *error);

/* ---- For the formats ---- */

typedef struct {
    fb_status (*decode)(const uint8_t *bytes, size_t length, fb_image *image, fb_error *error);
    fb_status (*encode)(const fb_image *image, FILE *stream, fb_error *error);
} fb_image_codec;

/* Those that this build lacks are all NULL. */
extern const fb_image_codec fb_codec_pnm, fb_codec_png, fb_codec_jpeg;

#endif
