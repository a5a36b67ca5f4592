/* The learners and clustering algorithms that a method's section lists. */
#ifndef FB_STUDIES_COMMON_LEARNERS_H
#define FB_STUDIES_COMMON_LEARNERS_H

#include "methods/method.h"
#include "studies/settings.h"

/* Whether the method, with one of the learners that the section lists, takes the parameter. */
bool fb_section_takes(const fb_section *section, const fb_option *param);

/* Fits one combination of the section's lists to its learner. A parameter that is there for another
 * learner of the section goes back to its default, and a share of the training rows that the
 * learner needs and lacks gets the usual value. Returns whether a parameter went back. */
bool fb_suit_learner(const fb_section *section, const fb_method *method, fb_params *params);

#endif
