/* Choosing among swept parameters on a validation part of the training rows.
 *
 * With `choose = k` in a method's section, the listed values of k are no longer variants of their
 * own. They are the candidates of one variant. Each cell tries them all without its test rows, and
 * then trains the best on all its training rows. */
#ifndef FB_STUDIES_CLASSIFY_CHOOSE_H
#define FB_STUDIES_CLASSIFY_CHOOSE_H

#include "studies/classify/candidates.h"
#include "studies/classify/classify.h"

/* For the end of `prepare`. If the cell's variant has candidates, fills in state->choice. */
fb_status fb_classify_choose(fb_classifying *state, const fb_cell *cell, fb_error *error);

#endif
