/* The generations on the CPU, with any way to find fitnesses. */
#ifndef FB_RANK_METHODS_EVOLVE_H
#define FB_RANK_METHODS_EVOLVE_H

#include "core/threads.h"
#include "rank/methods/learn.h"

typedef struct fb_rank_judge fb_rank_judge;
struct fb_rank_judge {
    /* Sets the fitness of the listed rows of `weights`. */
    void (*judge)(const fb_rank_judge *self, const float *weights, const uint32_t *rows,
                  size_t count, uint32_t *fitness);
    const fb_rank_problem *problem;
    fb_threads threads; /* for the other steps too */
};

fb_status fb_rank_evolve(const fb_rank_run *run, const fb_rank_judge *judge, fb_error *error);

#endif
