/* The published exact kNN: a plain loop that keeps each query's k best so far, and never stores
 * the matrix of distances. */
#ifndef FB_LEARNERS_NEIGHBORS_LOOP_H
#define FB_LEARNERS_NEIGHBORS_LOOP_H

#include "index/index.h"

/* Answers `nearest` and `graph`: one pair at a time, on one thread. */
extern const fb_scan_backend fb_knn_loop;

#endif
