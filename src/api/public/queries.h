/* From a caller's queries to those that a model's method reads. */
#ifndef FB_API_PUBLIC_QUERIES_H
#define FB_API_PUBLIC_QUERIES_H

#include "api/model.h"
#include "api/public/staging.h"

/* Does to the queries what the reader did to the training rows. They stay on the GPU if they can,
 * and are copied only if they must be. */
fb_status fb_prepare_queries(const fb_model *model, fb_matrix *queries, fb_staging *staging);

#endif
