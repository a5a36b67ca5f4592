#include "studies/common/defaults.h"

#include "studies/common/inputs.h"
#include "studies/common/learners.h"

bool fb_source_default(const fb_source *source, const fb_section *method, const fb_option *param,
                       fb_setting *setting)
{
    if (param->groups == FB_PARAMS_METRIC)
        return fb_source_default_metric(source, setting);
    const fb_setting *given = fb_section_find(&source->experiment, param->name);
    if (!given || !(param->groups & (FB_PARAMS_LEARNER | FB_PARAMS_CLUSTERING)))
        return false;
    *setting = *given;
    return fb_section_takes(method, param);
}
