#include "studies/common/learners.h"

#include "studies/sweep.h"

#include <string.h>

enum { USUAL_EVALUATION_PERCENT = 30, USUAL_LABELLED_PERCENT = 10 };

static void add_shares(const fb_learner *learner, fb_params *params)
{
    if (learner->abilities & FB_NEEDS_EVALUATION && params->evaluation_percent == 0)
        params->evaluation_percent = USUAL_EVALUATION_PERCENT;
    if (learner->abilities & FB_TAKES_UNLABELLED && params->labelled_percent == 0)
        params->labelled_percent = USUAL_LABELLED_PERCENT;
}

static bool takes(const fb_method *method, fb_params params, const fb_option *param)
{
    const fb_learner *learner = fb_method_learner(method, &params);
    add_shares(learner, &params);
    return fb_learner_takes(learner, &params, param);
}

bool fb_section_takes(const fb_section *section, const fb_option *param)
{
    const fb_method *method;
    fb_error ignored; /* the sweep reports every fault of the section */
    if (fb_section_find(section, "command") ||
        fb_method_find(fb_section_method(section), &method, &ignored) != FB_OK ||
        !(param->groups & method->info.params))
        return false;
    fb_params params = fb_params_default();
    const fb_setting *listed = fb_section_find(section, "algorithm");
    listed = listed ? listed : fb_section_find(section, "learner");
    if (!listed)
        return strcmp(param->name, "algorithm") == 0 || takes(method, params, param);
    fb_list names = {0};
    fb_list_parse(&names, listed->value, &ignored);
    bool taken = false;
    for (size_t i = 0; i < names.count && !taken; i++)
        taken = fb_method_set(method, &params, listed->key, names.items[i], &ignored) == FB_OK &&
                takes(method, params, param);
    fb_arena_free(&names.arena);
    return taken;
}

bool fb_suit_learner(const fb_section *section, const fb_method *method, fb_params *params)
{
    const fb_learner *learner = fb_method_learner(method, params);
    const fb_params defaults = fb_params_default();
    bool dropped = false;
    add_shares(learner, params);
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (!fb_section_find(section, param->name) || fb_learner_takes(learner, params, param) ||
            !fb_section_takes(section, param))
            continue;
        memcpy((char *)params + param->offset, (const char *)&defaults + param->offset,
               param->size);
        dropped = true;
    }
    return dropped;
}
