/* The k nearest rows, and their vote. A tie goes to the tied class with the nearest member. */
#ifndef FB_LEARNERS_NEIGHBORS_NEIGHBORS_H
#define FB_LEARNERS_NEIGHBORS_NEIGHBORS_H

#include "methods/trained.h"

extern const fb_learner fb_learner_neighbors;

#endif
