/* The table of learners. */
#include "learners/neighbors/neighbors.h"
#include "learners/opf/supervised.h"

const fb_learner *const fb_learners[] = {&fb_learner_supervised, &fb_learner_neighbors, NULL};
