#include "cli/common/method_options.h"

#include "api/param_text.h"

static bool describe_param(size_t index, fb_option *option)
{
    static const char *const value_names[] = {
        [FB_PARAM_INTEGER] = "N", [FB_PARAM_SWITCH] = NULL, [FB_PARAM_TEXT] = "TEXT"};
    if (index >= fb_param_count)
        return false;
    const fb_param *param = &fb_param_table[index];
    *option = (fb_option){.name = param->name,
                          .value = value_names[param->type],
                          .help = param->help,
                          .preset = param->type == FB_PARAM_SWITCH ? NULL : param->preset};
    return true;
}

const fb_option_group fb_method_options = {"Method parameters", .describe = describe_param};

fb_status fb_call_params(const fb_call *call, const fb_method *method, fb_params *params,
                         fb_error *error)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const fb_given *given = &call->given[i];
        if (given->group == &fb_method_options)
            FB_TRY(fb_params_set_leniently(method, params, given->name, given->value, error));
    }
    return method->check ? method->check(params, error) : FB_OK;
}
