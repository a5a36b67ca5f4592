#include "haar/generate.h"

#include "core/memory.h"
#include "core/random.h"

#include <stdlib.h>

static size_t random_byte(uint64_t seed, size_t x, size_t y)
{
    return fb_mix(seed + (y << 32 | x)) & UINT8_MAX;
}

/* Random bytes `cell` pixels apart, and straight lines between them. */
static size_t texture(uint64_t seed, size_t cell, size_t x, size_t y)
{
    size_t total = 0;
    for (size_t down = 0; down < 2; down++) {
        for (size_t right = 0; right < 2; right++)
            total += random_byte(seed + cell, x / cell + right, y / cell + down) *
                     (right ? x % cell : cell - x % cell) * (down ? y % cell : cell - y % cell);
    }
    return total / (cell * cell);
}

void fb_draw_scene(uint64_t seed, size_t frame, size_t width, size_t height, uint8_t *pixels)
{
    enum { SPACING = 56, TYRE = 12 * 12, HUB = 6 * 6, SPEED = 5, NOISE = 16 };
    const uint64_t wall = fb_seed_for(seed, 0), grain = fb_seed_for(seed, frame + 1);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            const size_t moved = x + frame * SPEED;
            const long dx = (long)(moved % SPACING) - SPACING / 2;
            const long dy = (long)(y % SPACING) - SPACING / 2, distance = dx * dx + dy * dy;
            size_t light = (texture(wall, 16, moved, y) * 2 + texture(wall, 4, moved, y)) * 5 / 16;
            if (distance < TYRE)
                light = distance < HUB ? 120 + light / 4 : light / 8;
            pixels[y * width + x] = (uint8_t)(light + random_byte(grain, x, y) % NOISE);
        }
    }
}

/* A photograph of a very different shape is squeezed. */
static size_t covering(size_t least, size_t in_proportion)
{
    return fb_max_size(least, fb_min_size(in_proportion, 16 * least));
}

fb_status fb_draw_pan(const fb_image *photograph, uint64_t seed, size_t frame, size_t width,
                      size_t height, uint8_t *pixels, fb_error *error)
{
    const size_t least_width = width + width / 8, least_height = height + height / 8;
    const size_t full_width =
        covering(least_width, least_height * photograph->width / photograph->height);
    const size_t full_height =
        covering(least_height, least_width * photograph->height / photograph->width);
    fb_haar_tap *columns = fb_alloc(full_width + full_height, sizeof *columns);
    if (!columns)
        return FB_OUT_OF_MEMORY(error);
    fb_haar_tap *rows = columns + full_width;
    fb_haar_make_taps(photograph->width, full_width, columns);
    fb_haar_make_taps(photograph->height, full_height, rows);
    fb_random random = {fb_seed_for(seed, frame)};
    const size_t left = fb_random_below(&random, full_width - width + 1);
    const size_t top = fb_random_below(&random, full_height - height + 1);
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++)
            pixels[y * width + x] = fb_haar_resized_pixel(photograph->pixels, photograph->width,
                                                          columns[left + x], rows[top + y]);
    }
    free(columns);
    return FB_OK;
}
