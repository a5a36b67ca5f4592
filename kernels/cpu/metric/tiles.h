/* What each build of tiles.c defines. */
#ifndef FB_CPU_METRIC_TILES_H
#define FB_CPU_METRIC_TILES_H

#include "cpu/isa/kernels.h"

typedef struct {
    const char *name;
    fb_cpu_kernels metrics[FB_METRIC_COUNT]; /* only `tile`, `reach` and `measure` are set */
} fb_metric_tiles;

#endif
