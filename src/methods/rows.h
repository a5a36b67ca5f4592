/* For learners that do not keep the rows as they were given. */
#ifndef FB_METHODS_ROWS_H
#define FB_METHODS_ROWS_H

#include "methods/learner.h"

/* Copies the rows that `numbers` lists, or with NULL the first `count`. The numbers run through
 * given->rows, and on through given->extra. A row without a label gets class 0. Free the copy in
 * any case. */
fb_status fb_own_rows_gather(fb_own_rows *own, const fb_trained *given, const uint32_t *numbers,
                             size_t count, fb_context *context, fb_error *error);

void fb_own_rows_free(fb_own_rows *own);

/* Makes `trained` a learner like `given`, which is not fitted, with such a copy as its rows. */
fb_status fb_trained_select(fb_trained *trained, const fb_trained *given, const uint32_t *numbers,
                            size_t count, fb_context *context, fb_error *error);

/* Room for a cluster number for each row, as the labels of `trained`. NULL without memory. */
int32_t *fb_trained_new_labels(fb_trained *trained);

/* Draws the shares that `labelled_percent` and `evaluation_percent` ask for, into `drawn`, and
 * points the rows and extra rows of `trained` there. With neither, `drawn` stays empty. */
fb_status fb_trained_draw(fb_trained *trained, fb_own_rows *drawn, fb_context *context,
                          fb_error *error);

/* After fitting: takes over what the learner still needs of those rows. */
void fb_trained_adopt(fb_trained *trained, fb_own_rows *drawn);

#endif
