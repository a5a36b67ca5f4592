/* The reference: every pair by the definition, one at a time, on one thread. */
#ifndef FB_INDEX_PLAIN_H
#define FB_INDEX_PLAIN_H

#include "index/backend.h"

extern const fb_backend fb_backend_plain;

/* The answer to `nearest` for one query, which is the row `self` unless that is FB_NO_ROW. This and
 * the next take rows and queries as they were given. */
void fb_plain_nearest(fb_metric_id metric, fb_matrix rows, const float *query, uint32_t self,
                      size_t k, fb_neighbor *list);

/* The answer to `cheapest` for one query, with no shortcut. */
fb_neighbor fb_plain_cheapest(fb_metric_id metric, fb_matrix rows, const float *costs,
                              const float *query);

#endif
