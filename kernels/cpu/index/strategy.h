/* Chooses how to search a set of rows, from a few leaves of its tree. Any choice gives the same
 * answers; only the time differs. */
#ifndef FB_CPU_INDEX_STRATEGY_H
#define FB_CPU_INDEX_STRATEGY_H

#include "cpu/index/kdtree.h"
#include "cpu/index/survey.h"

typedef struct {
    fb_precision format;
    bool descends; /* search through the tree, or else sweep every panel */
} fb_strategy;

/* Checks the words of a route, and that the kernels, if given, can take it. */
fb_status fb_strategy_check(const char *route, const fb_cpu_kernels *kernels, fb_error *error);

/* Obeys the route where it has a say. False if memory ran out. */
bool fb_strategy_choose(fb_strategy *strategy, const char *route, fb_matrix rows,
                        const fb_survey *survey, const fb_kdtree *tree,
                        const fb_cpu_kernels *kernels, fb_threads threads);

#endif
