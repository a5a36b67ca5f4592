/* The directions in which some rows vary most. */
#ifndef FB_CPU_INDEX_BASIS_H
#define FB_CPU_INDEX_BASIS_H

#include "cpu/index/survey.h"

/* Fills `centre` with the mean of a sample of the members, and the columns of `basis` (features x
 * `count`, a multiple of 16) with its leading principal axes, roughly. An axis is zero where the
 * sample has no direction left. */
bool fb_fit_basis(const fb_cpu_build *build, const fb_survey *survey, size_t count, float *centre,
                  float *basis);

/* Sets *stretch to a factor by which the basis lengthens no vector. */
bool fb_measure_stretch(const fb_cpu_build *build, fb_matrix basis, double *stretch);

#endif
