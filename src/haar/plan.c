/* The types and roundings here are those of OpenCV 4's detectMultiScale. */
#include "haar/plan.h"

#include "core/memory.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* OpenCV deals the rows to threads in stripes, and rounds their size down. */
static uint32_t rows_that_opencv_scans(const fb_haar_plan *plan, const fb_haar_level *level)
{
    const fb_haar_shape *window = &plan->cascade->shape;
    const size_t stripes = fb_divide_up(plan->levels[0].width - window->width + 1, 32);
    const size_t whole_steps = (level->height - window->height + 1) / level->step;
    return (uint32_t)(fb_max_size(fb_divide_up(whole_steps, stripes), 1) * stripes);
}

static bool add_level(fb_haar_plan *plan, size_t *capacity, float scale)
{
    const fb_haar_shape *window = &plan->cascade->shape;
    fb_haar_level made = {.scale = scale,
                          .width = (uint32_t)lrintf((float)plan->width / scale),
                          .height = (uint32_t)lrintf((float)plan->height / scale),
                          .step = plan->search.step,
                          .first_tap = plan->tap_count};
    if (made.width < window->width || made.height < window->height)
        return true;
    if (!fb_reserve(&plan->levels, capacity, plan->level_count + 1, sizeof made))
        return false;
    if (made.step == 0)
        made.step = scale >= 2 ? 1 : 2;
    made.columns = (made.width - window->width) / made.step + 1;
    made.rows = (made.height - window->height) / made.step + 1;
    fb_haar_level *level = &plan->levels[plan->level_count++];
    *level = made;
    if (plan->search.step == 0)
        level->rows = (uint32_t)fb_min_size(made.rows, rows_that_opencv_scans(plan, level));
    plan->tap_count += made.width + made.height;
    plan->windows += (size_t)level->columns * level->rows;
    return true;
}

/* If no scale is within the sizes, the one nearest to min_size is taken. */
static bool add_levels(fb_haar_plan *plan)
{
    const fb_haar_shape *window = &plan->cascade->shape;
    const long least = plan->search.min_size;
    const long most = plan->search.max_size ? plan->search.max_size : LONG_MAX;
    size_t capacity = 0;
    double factor = 1;
    float nearest = 0;
    long nearest_distance = LONG_MAX;
    while (rint(window->width * factor) <= (double)plan->width &&
           rint(window->height * factor) <= (double)plan->height) {
        const float scale = (float)factor;
        const long width = lrintf((float)window->width * scale);
        const long height = lrintf((float)window->height * scale);
        if (width >= least && height >= least && width <= most && height <= most &&
            !add_level(plan, &capacity, scale))
            return false;
        const long distance =
            (width - least) * (width - least) + (height - least) * (height - least);
        if (distance < nearest_distance) {
            nearest_distance = distance;
            nearest = scale;
        }
        factor *= plan->search.scale_factor;
    }
    return plan->level_count > 0 || nearest == 0 || add_level(plan, &capacity, nearest);
}

fb_status fb_haar_plan_make(fb_haar_plan *plan, const fb_cascade *cascade, fb_haar_search search,
                            size_t width, size_t height, fb_error *error)
{
    *plan = (fb_haar_plan){cascade, search, width, height, .levels = NULL};
    if (!add_levels(plan) || !(plan->taps = fb_alloc(plan->tap_count, sizeof *plan->taps)))
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < plan->level_count; i++) {
        const fb_haar_level *level = &plan->levels[i];
        fb_haar_make_taps(width, level->width, plan->taps + level->first_tap);
        fb_haar_make_taps(height, level->height, plan->taps + level->first_tap + level->width);
    }
    return FB_OK;
}

void fb_haar_plan_free(fb_haar_plan *plan)
{
    free(plan->levels);
    free(plan->taps);
    *plan = (fb_haar_plan){0};
}

fb_haar_hit fb_haar_plan_window(const fb_haar_plan *plan, size_t window)
{
    const fb_haar_level *level = plan->levels;
    for (; window >= (size_t)level->columns * level->rows; level++)
        window -= (size_t)level->columns * level->rows;
    return (fb_haar_hit){.level = (uint32_t)(level - plan->levels),
                         .x = (uint32_t)(window % level->columns) * level->step,
                         .y = (uint32_t)(window / level->columns) * level->step};
}
