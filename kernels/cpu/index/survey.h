/* One pass over the rows: their bounding box, and which of them repeat. */
#ifndef FB_CPU_INDEX_SURVEY_H
#define FB_CPU_INDEX_SURVEY_H

#include "core/memory.h"
#include "core/threads.h"
#include "cpu/isa/kernels.h"

typedef struct {
    float *low, *high;
    bool integral;      /* every value is a whole number */
    uint32_t *original; /* as in fb_index */
    uint32_t *kept;     /* the rows to index */
    size_t count;
} fb_survey;

/* The arrays come from `arena`; false if memory ran out. */
bool fb_survey_rows(fb_survey *survey, fb_matrix rows, bool distinct, const fb_cpu_kernels *kernels,
                    fb_threads threads, fb_arena *arena);

#endif
