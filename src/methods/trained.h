/* Training and using any method. These are the timed calls: they check sizes, but leave the pass
 * over the values to the caller (fb_check_rows). */
#ifndef FB_METHODS_TRAINED_H
#define FB_METHODS_TRAINED_H

#include "methods/method.h"

/* On failure there is nothing to free. */
fb_status fb_trained_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const int32_t *labels, fb_context *context,
                         fb_error *error);

/* Wraps a forest that was trained earlier, and takes it over. Only its costs and labels are used.
 */
void fb_trained_adopt(fb_trained *trained, const fb_method *method, const fb_params *params,
                      fb_matrix rows, const int32_t *labels, fb_forest *forest);

/* Entries per query in the answer of fb_trained_search. */
size_t fb_trained_width(const fb_trained *trained);

/* See `search` in method.h. */
fb_status fb_trained_search(fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                            fb_context *context, fb_error *error);

/* fb_trained_search, and then the class of each query: the winner's label, or a majority vote in
 * which a tie goes to the tied class with the nearest member. */
fb_status fb_trained_predict(fb_trained *trained, fb_matrix queries, fb_neighbor *found,
                             int32_t *labels, fb_context *context, fb_error *error);

void fb_trained_free(fb_trained *trained);

#endif
