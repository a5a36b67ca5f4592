#include "haar/integral.h"

#include <string.h>

static void place_corners(fb_haar_weak *weak, fb_haar_layout layout)
{
    for (size_t i = 0; i < weak->corners; i++) {
        const size_t place = (size_t)weak->places[i];
        weak->places[i] = (int32_t)fb_haar_offset(layout, place & UINT16_MAX, place >> 16);
    }
}

fb_haar_placed fb_haar_place(const fb_cascade *cascade, fb_haar_layout layout, fb_arena *arena)
{
    const fb_haar_shape *shape = &cascade->shape;
    const fb_haar_rectangle inner = {1, 1, (int32_t)shape->width - 2, (int32_t)shape->height - 2};
    fb_haar_placed placed = {cascade, layout,
                             fb_arena_alloc(arena, shape->weaks, sizeof(fb_haar_weak)),
                             .inner_area = inner.width * inner.height};
    fb_haar_add_rectangle(&placed.inner, inner, 1, 0);
    place_corners(&placed.inner, layout);
    for (size_t i = 0; placed.weaks && i < shape->weaks; i++) {
        placed.weaks[i] = cascade->weaks[i];
        place_corners(&placed.weaks[i], layout);
    }
    return placed;
}

fb_haar_placings fb_haar_place_for(const fb_haar_plan *plan, bool phased, size_t height,
                                   fb_arena *arena)
{
    fb_haar_placings placings = {0};
    for (size_t i = 0; i < FB_COUNT(placings.by_step); i++) {
        const size_t step = phased ? plan->levels[i * (plan->level_count - 1)].step : 1;
        const fb_haar_layout layout = fb_haar_layout_for(step, plan->levels[0].width, height);
        placings.by_step[i] = fb_haar_place(plan->cascade, layout, arena);
        placings.words = fb_max_size(placings.words, step * step * layout.plane);
    }
    return placings;
}

fb_haar_integrals fb_haar_integrals_for(const fb_haar_plan *plan, size_t words, fb_arena *arena)
{
    const bool squared = plan->cascade->shape.kind == FB_HAAR_STUMPS;
    words += FB_HAAR_SLACK_WORDS;
    return (fb_haar_integrals){
        .sums = fb_arena_zero(arena, words, sizeof(uint32_t)),
        .squares = squared ? fb_arena_zero(arena, words, sizeof(uint32_t)) : NULL,
        .blended = fb_arena_alloc(arena, plan->width, sizeof(uint16_t)),
        .running_sums = fb_arena_alloc(arena, plan->width + 1, sizeof(uint32_t)),
        .running_squares = fb_arena_alloc(arena, plan->width + 1, sizeof(uint32_t)),
    };
}

static void store_row(const uint32_t *row, size_t words, fb_haar_layout layout, size_t y,
                      uint32_t *image)
{
    uint32_t *to = image + fb_haar_offset(layout, 0, y);
    if (layout.step == 1) {
        memcpy(to, row, words * sizeof *row);
        return;
    }
    for (size_t phase = 0; phase < layout.step; phase++, to += layout.plane) {
        for (size_t x = phase, i = 0; x < words; x += layout.step, i++)
            to[i] = row[x];
    }
}

static inline void add_row(const uint16_t *blended, const fb_haar_tap *columns, size_t width,
                           bool squared, uint32_t *restrict sums, uint32_t *restrict squares)
{
    uint32_t sum = 0, square = 0;
    for (size_t x = 0; x < width; x++) {
        const fb_haar_tap tap = columns[x];
        const uint32_t pixel = fb_haar_blend_columns(blended[tap.near], blended[tap.far], tap);
        sums[x + 1] += sum += pixel;
        if (squared)
            squares[x + 1] += square += pixel * pixel;
    }
}

void fb_haar_integrate(const fb_haar_plan *plan, const fb_haar_level *level, const uint8_t *frame,
                       size_t first_row, size_t rows, fb_haar_layout layout,
                       const fb_haar_integrals *into)
{
    const fb_haar_tap *columns = plan->taps + level->first_tap;
    const size_t words = level->width + 1, frame_width = plan->width;
    uint32_t *sums = memset(into->running_sums, 0, words * sizeof *sums);
    uint32_t *squares = memset(into->running_squares, 0, words * sizeof *squares);
    uint16_t *blended = into->blended;
    for (size_t y = 0;; y++) {
        store_row(sums, words, layout, y, into->sums);
        if (into->squares)
            store_row(squares, words, layout, y, into->squares);
        if (y == rows)
            break;
        const fb_haar_tap row = columns[level->width + first_row + y];
        for (size_t x = 0; x < frame_width; x++)
            blended[x] = fb_haar_blend_rows(frame, frame_width, x, row);
        add_row(blended, columns, level->width, into->squares != NULL, sums, squares);
    }
}
