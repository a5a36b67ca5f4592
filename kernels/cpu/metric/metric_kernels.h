/* The CPU's kernels under a metric other than the Euclidean one. They score every pair exactly, as
 * FB_FLOAT32, and have no integer formats. */
#ifndef FB_CPU_METRIC_METRIC_KERNELS_H
#define FB_CPU_METRIC_METRIC_KERNELS_H

#include "cpu/isa/kernels.h"

/* A copy of `euclidean`, with the metric's own tiles and bounds for that instruction set. */
fb_cpu_kernels fb_cpu_kernels_for(const fb_metric *metric, const fb_cpu_kernels *euclidean);

#endif
