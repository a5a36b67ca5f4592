/* How well predictions match the truth. */
#ifndef FB_METHODS_ACCURACY_H
#define FB_METHODS_ACCURACY_H

#include "core/error.h"

/* A learner takes a later trial for better only if its opf_accuracy wins by more than this. */
#define FB_LEAST_GAIN 1e-9

/* Fractions. Unless stated, the means are over the classes that the test rows hold. */
typedef struct {
    size_t errors;
    double accuracy;
    double balanced_accuracy; /* the mean recall */
    double opf_accuracy;      /* LibOPF's: 1 - the mean of the false positive and negative rates */
    double kappa;             /* Cohen's; NaN if the truth and the predictions are all one class */
    double macro_f1;          /* over the classes that are in the test rows or are predicted */
} fb_scores;

/* There is at least one row, and all labels are below `classes`. */
fb_status fb_score(const int32_t *truth, const int32_t *predicted, size_t rows, size_t classes,
                   fb_scores *scores, fb_error *error);

#endif
