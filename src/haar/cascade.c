#include "haar/cascade.h"

#include "core/memory.h"

#include <stdlib.h>

fb_status fb_cascade_allocate(fb_cascade *cascade, fb_haar_shape shape, fb_error *error)
{
    *cascade = (fb_cascade){
        .shape = shape,
        .chains = fb_alloc_zero(shape.chains, sizeof(fb_haar_chain)),
        .stages = fb_alloc_zero(shape.stages, sizeof(fb_haar_stage)),
        .weaks = fb_alloc_zero(shape.weaks, sizeof(fb_haar_weak)),
        .tables = fb_alloc_zero(shape.weaks, fb_haar_entries(shape.kind) * sizeof(int32_t)),
    };
    if (!cascade->chains || !cascade->stages || !cascade->weaks || !cascade->tables)
        return FB_OUT_OF_MEMORY(error);
    return FB_OK;
}

void fb_cascade_free(fb_cascade *cascade)
{
    free(cascade->chains);
    free(cascade->stages);
    free(cascade->weaks);
    free(cascade->tables);
    *cascade = (fb_cascade){0};
}

void fb_cascade_cut(fb_cascade *cascade, size_t stages)
{
    for (size_t i = 0; stages > 0 && i < cascade->shape.chains; i++)
        cascade->chains[i].stages = (uint32_t)fb_min_size(cascade->chains[i].stages, stages);
}

static void add_corner(fb_haar_weak *weak, int32_t x, int32_t y, int32_t weight, int32_t mass)
{
    const int32_t place = y << 16 | x;
    uint32_t i = 0;
    while (i < weak->corners && weak->places[i] != place)
        i++;
    weak->corners += i == weak->corners;
    weak->places[i] = place;
    weak->weights[i] += weight;
    weak->masses[i] += mass;
}

void fb_haar_add_rectangle(fb_haar_weak *weak, fb_haar_rectangle rectangle, int32_t weight,
                           int32_t mass)
{
    const int32_t right = rectangle.x + rectangle.width, bottom = rectangle.y + rectangle.height;
    add_corner(weak, rectangle.x, rectangle.y, weight, mass);
    add_corner(weak, right, rectangle.y, -weight, -mass);
    add_corner(weak, rectangle.x, bottom, -weight, -mass);
    add_corner(weak, right, bottom, weight, mass);
}
