/* One pass over some rows: their bounding box, and a hash of each. */
#ifndef FB_CPU_INDEX_SURVEY_H
#define FB_CPU_INDEX_SURVEY_H

#include "core/memory.h"
#include "core/threads.h"
#include "cpu/isa/kernels.h"

/* What every step of building an index works with. Each returns false if memory ran out. */
typedef struct {
    fb_matrix rows;
    const fb_cpu_kernels *kernels;
    const char *route;
    fb_threads threads;
    fb_arena *arena; /* the index's own */
} fb_cpu_build;

typedef struct {
    uint32_t *members;
    size_t count;
    float *low, *high;
    bool integral; /* every value is a whole number */
} fb_survey;

/* Fills in the rest from the members, or from the first `count` rows if they are NULL. `hashes` may
 * be NULL too. */
bool fb_survey_rows(const fb_cpu_build *build, fb_survey *survey, uint32_t *hashes);

#endif
