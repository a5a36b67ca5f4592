#include "methods/learner.h"

#include <string.h>

bool fb_learner_takes(const fb_learner *learner, const fb_params *params, const fb_option *param)
{
    const char *name = param->name;
    if (!(param->groups & FB_PARAMS_FAMILY))
        return true;
    for (size_t i = 0; i < FB_LEARNER_PARAMS && learner->params[i]; i++) {
        if (strcmp(name, learner->params[i]) == 0)
            return true;
    }
    if (learner->abilities & FB_CLUSTERS)
        return strcmp(name, "algorithm") == 0;
    const bool evaluates = learner->abilities & FB_NEEDS_EVALUATION;
    if (strcmp(name, "evaluation_percent") == 0)
        return evaluates;
    if (strcmp(name, "seed") == 0)
        return params->labelled_percent > 0 || (evaluates && params->evaluation_percent > 0);
    return strcmp(name, "learner") == 0 || strcmp(name, "labelled_percent") == 0;
}

fb_status fb_learner_check(const fb_learner *learner, const fb_params *params, fb_error *error)
{
    const fb_params defaults = fb_params_default();
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (!fb_learner_takes(learner, params, param) && !fb_option_same(param, params, &defaults))
            return FB_FAIL(error, FB_INVALID, "%s %s takes no parameter '%s'",
                           learner->abilities & FB_CLUSTERS ? "algorithm" : "learner",
                           learner->name, param->name);
    }
    const bool divides_rows = learner->abilities & (FB_NEEDS_EVALUATION | FB_TAKES_UNLABELLED) ||
                              params->labelled_percent > 0;
    if (divides_rows && params->metric == FB_METRIC_precomputed)
        return FB_FAIL(error, FB_INVALID,
                       "a precomputed matrix serves only learner supervised, on all its rows; the "
                       "others need the distances of further rows");
    return learner->check ? learner->check(params, error) : FB_OK;
}
