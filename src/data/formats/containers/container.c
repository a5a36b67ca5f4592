#include "data/formats/containers/container.h"

#include "core/memory.h"

#include <stdio.h>

enum { MOST_ARRAYS = 4096 };

fb_status fb_container_add(fb_container *container, const char *name, fb_array array,
                           fb_error *error)
{
    if (container->count == MOST_ARRAYS)
        return FB_OK;
    if (!fb_reserve(&container->arrays, &container->capacity, container->count + 1, sizeof array))
        return FB_OUT_OF_MEMORY(error);
    snprintf(array.name, sizeof array.name, "%s", name);
    container->arrays[container->count++] = array;
    return FB_OK;
}

size_t fb_extent_product(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}
