/* What OPF clustering and kNN-OPF keep, and how both label new rows. */
#ifndef FB_LEARNERS_DENSITY_MODEL_H
#define FB_LEARNERS_DENSITY_MODEL_H

#include "learners/density/forest.h"

extern const fb_predictor fb_density_predictor;

/* Makes the forest the learner's state. */
fb_status fb_density_keep(fb_trained *trained, const fb_density_forest *forest, fb_error *error);

#endif
