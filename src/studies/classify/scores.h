/* How well predictions match the truth. */
#ifndef FB_STUDIES_CLASSIFY_SCORES_H
#define FB_STUDIES_CLASSIFY_SCORES_H

#include "core/error.h"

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
