/* The score by which learners compare their trials. */
#ifndef FB_METHODS_ACCURACY_H
#define FB_METHODS_ACCURACY_H

#include "core/error.h"

/* A later trial is better only if it wins by more than this. */
#define FB_LEAST_GAIN 1e-9

/* LibOPF's accuracy: 1 less the mean of the false positive and false negative rates, over the
 * classes in `truth`. There is at least one row, and all labels are below `classes`. */
fb_status fb_opf_accuracy(const int32_t *truth, const int32_t *predicted, size_t rows,
                          size_t classes, double *accuracy, fb_error *error);

#endif
