/* The published exact kNN: a plain loop that keeps each query's k best so far, and never stores
 * the matrix of distances. */
#ifndef FB_KNN_LOOP_H
#define FB_KNN_LOOP_H

#include "scan/scan.h"

/* Answers `nearest` and `graph`: one pair at a time, on one thread. */
extern const fb_scan_backend fb_knn_loop;

#endif
