/* Leading axes: a lower bound on the distance from the few directions in which rows vary most.
 *
 * With A the axes and c the centre, x becomes Z = round(t A (x - c)), pulled in to a length of
 * 16,000 if it is longer. A lengthens no vector by more than its measured stretch, pulling in moves
 * no two points apart, and the residual r covers all rounding. So, over any of Z's coordinates,
 *
 *     |Zx - Zy|  <=  t stretch |x - y| + rx + ry. */
#ifndef FB_CPU_INDEX_AXES_H
#define FB_CPU_INDEX_AXES_H

#include "cpu/index/survey.h"

enum { FB_PROJECTED_TOGETHER = 48 };

typedef struct {
    size_t stages;   /* 0 if the axes are not used */
    fb_matrix basis; /* a column for each axis */
    const float *centre;
    double stretch;
    float scale;
} fb_axes;

/* Fits the axes, if a sample says that they would save time, or the route asks for them. Leaves
 * the scale to fb_axes_project_members. */
bool fb_axes_choose(const fb_cpu_build *build, const fb_survey *survey, fb_axes *axes);

/* The words of one row, its lengths included. */
static inline size_t fb_axes_row_words(const fb_axes *axes)
{
    return fb_stage_words(axes->stages) + axes->stages;
}

/* Writes A (x - c) and |x - c| for each member, and sets the scale. */
bool fb_axes_project_members(const fb_cpu_build *build, const fb_survey *survey, fb_axes *axes,
                             float *points, float *lengths);

/* The same for a few rows. `room` holds as many rows. */
void fb_axes_project(const fb_axes *axes, const fb_cpu_kernels *kernels, fb_matrix matrix,
                     const uint32_t *rows, size_t count, float *room, float *points,
                     float *lengths);

/* Writes a projected row's words, and returns its residual. */
float fb_axes_encode(const fb_axes *axes, const float *point, float length, int32_t *words);

#endif
