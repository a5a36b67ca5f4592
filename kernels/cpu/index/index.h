/* The CPU's index, as a rule a single part. Where wild values or remote clusters would make one
 * grid too coarse, each dense core is a part, and the last part has the rest. */
#ifndef FB_CPU_INDEX_INDEX_H
#define FB_CPU_INDEX_INDEX_H

#include "cpu/index/part.h"
#include "index/backend.h"

enum { FB_MOST_PARTS = 12 };

typedef struct {
    fb_index head;
    fb_cpu_kernels kernels;
    fb_arena arena;
    char path[64];

    fb_cpu_part parts[FB_MOST_PARTS];
    size_t part_count, slot_count, node_count;
    uint32_t *slots; /* by row, unless it was left out */
} fb_cpu_index;

/* Needs the head's rows and the kernels. */
fb_status fb_cpu_index_build(fb_cpu_index *index, const fb_index_options *options,
                             fb_context *context, fb_error *error);

#endif
