/* What reading has to know of metrics. */
#ifndef FB_DATA_DISTANCES_H
#define FB_DATA_DISTANCES_H

#include "data/options.h"

/* Makes `options` read a matrix of precomputed distances. No column is then a label unless it is
 * named as one, and values that are not finite are left for the metric to judge. Refuses the
 * settings that would treat rows and columns differently. */
fb_status fb_data_expect_distances(fb_data_options *options, fb_error *error);

/* The name of the metric that is the default for a file which declares this distance; NULL if it
 * stays Euclidean. */
const char *fb_metric_for_distance(const char *distance);

#endif
