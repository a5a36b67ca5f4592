/* Chooses how to search a set of rows, from a few leaves of its tree. Any choice gives the same
 * answers; only the time differs. */
#ifndef FB_CPU_INDEX_STRATEGY_H
#define FB_CPU_INDEX_STRATEGY_H

#include "cpu/index/axes.h"
#include "cpu/index/kdtree.h"

/* The members in the order of their tree, and what was chosen for them. */
typedef struct {
    fb_survey survey;
    fb_axes axes;
    fb_kdtree tree;

    /* With axes the tree is over `points`, and member i has the point and length positions[i]. */
    float *points, *lengths;
    uint32_t *positions;

    fb_precision format;
    bool graph_descends, queries_descend; /* through the tree; or else every panel is swept */

    /* Unless NULL, the rows within `core_distance` of this one are better indexed by themselves. */
    const float *core;
    float core_distance;
} fb_strategy;

/* Checks the words of a route, and that the kernels, if given, can take it. */
fb_status fb_strategy_check(const char *route, const fb_cpu_kernels *kernels, fb_error *error);

/* Reorders the members. Obeys the route where it has a say. The points come from `scratch`. */
bool fb_strategy_choose(const fb_cpu_build *build, fb_survey survey, fb_strategy *strategy,
                        fb_arena *scratch);

#endif
