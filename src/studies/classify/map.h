/* A picture of a scene's predicted classes, beside its ground truth. */
#ifndef FB_STUDIES_CLASSIFY_MAP_H
#define FB_STUDIES_CLASSIFY_MAP_H

#include "core/error.h"
#include "core/text.h"

/* The class number of each pixel, column by column; below 0 where there is none. */
typedef struct {
    size_t height, width;
    const int32_t *predicted, *truth;
} fb_class_map;

/* As 0xRRGGBB; black for no class. */
uint32_t fb_class_colour(int32_t number);

/* Appends the picture as a PNG file. */
fb_status fb_class_map_draw(const fb_class_map *map, fb_text *png, fb_error *error);

#endif
