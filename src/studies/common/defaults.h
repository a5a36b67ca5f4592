/* Methods' parameters that [experiment] or a data set gives to all methods at once. */
#ifndef FB_STUDIES_COMMON_DEFAULTS_H
#define FB_STUDIES_COMMON_DEFAULTS_H

#include "studies/study.h"

/* The row of a study's keys that lets a config set a learner's parameter there. */
#define FB_LEARNER_KEY(name)                                                                       \
    {                                                                                              \
        (name), "for each method that takes this parameter and has none of its own",               \
            FB_TEXT("VALUES")                                                                      \
    }

/* An fb_study's `method_default`, for those keys and for `metric`. */
bool fb_source_default(const fb_source *source, const fb_section *method, const fb_option *param,
                       fb_setting *setting);

#endif
