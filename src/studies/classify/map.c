#include "studies/classify/map.h"

#include "core/memory.h"
#include "haar/image/image.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SIDE = 400, GAP = 16 };

uint32_t fb_class_colour(int32_t number)
{
    /* Hues far apart come first, and then lighter and darker ones. */
    static const uint32_t colours[] = {0xd62f2f, 0x2f6fd6, 0x2fa84f, 0xf2c80f, 0x8e44c8,
                                       0xf28118, 0x1fc4cf, 0xe85fb4, 0x9bd62f, 0x8a5a2b,
                                       0x9ec5fa, 0x14655c, 0xfab9a8, 0x23307d, 0xc9f2c2,
                                       0x7d1640, 0x969696, 0xd9b8f5, 0x737a12, 0xfff0b0};
    if (number < 0)
        return 0;
    if ((size_t)number < FB_COUNT(colours))
        return colours[number];
    return ((uint32_t)number * 0x9e3779b1U >> 8) | 0x202020;
}

static void paint(const fb_class_map *map, const int32_t *classes, size_t zoom, size_t left,
                  fb_image *image)
{
    for (size_t y = 0; y < map->height * zoom; y++) {
        uint8_t *pixel = image->pixels + (y * image->width + left) * 3;
        for (size_t x = 0; x < map->width * zoom; x++) {
            const uint32_t colour = fb_class_colour(classes[x / zoom * map->height + y / zoom]);
            for (int shift = 16; shift >= 0; shift -= 8)
                *pixel++ = (uint8_t)(colour >> shift);
        }
    }
}

static fb_status encode(const fb_image *image, fb_text *png, fb_error *error)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = fb_codec_png.encode(image, stream, error);
    if (fclose(stream) != 0 && status == FB_OK)
        status = FB_OUT_OF_MEMORY(error);
    if (status == FB_OK)
        fb_text_append(png, bytes, length);
    free(bytes);
    return status;
}

fb_status fb_class_map_draw(const fb_class_map *map, fb_text *png, fb_error *error)
{
    const size_t zoom = fb_divide_up(LEAST_SIDE, fb_max_size(map->height, map->width));
    const size_t width = map->width * zoom;
    fb_image image = {0};
    fb_status status = fb_image_allocate(&image, 2 * width + GAP, map->height * zoom, 3, error);
    if (status == FB_OK) {
        memset(image.pixels, 0xff, image.width * image.height * 3);
        paint(map, map->predicted, zoom, 0, &image);
        paint(map, map->truth, zoom, width + GAP, &image);
        status = encode(&image, png, error);
    }
    fb_image_free(&image);
    return status;
}
