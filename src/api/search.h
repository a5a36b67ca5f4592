/* One neighbour search, from rows to lists. */
#ifndef FB_API_SEARCH_H
#define FB_API_SEARCH_H

#include "methods/method.h"

/* As fb_method_find, and refuses a classifier. */
fb_status fb_search_method_find(const char *name, const fb_method **method, fb_error *error);

/* Refuses bad rows, and a k that they cannot fill. `queries` is NULL for the kNN graph. */
fb_status fb_search_check(fb_matrix base, const fb_matrix *queries, uint64_t k, fb_error *error);

/* Builds the index, writes params->k neighbours per query, and frees the index. */
fb_status fb_search_once(const fb_method *method, const fb_params *params, fb_matrix base,
                         const fb_matrix *queries, fb_neighbor *found, fb_fit_report *report,
                         fb_context *context, fb_error *error);

#endif
