#include "cli/common/groups.h"

#include "api/param_text.h"

const fb_option_group fb_read_options = {"Reading data", fb_data_settings, FB_DATA_READ};
const fb_option_group fb_sample_options = {"Rows", fb_data_settings, FB_DATA_SAMPLE};
const fb_option_group fb_scale_options = {"Scaling", fb_data_settings, FB_DATA_SCALE};
const fb_option_group fb_method_options = {
    "Method parameters", fb_param_table,
    ~(unsigned)(FB_PARAMS_LAYOUT | FB_PARAMS_OPENCL | FB_PARAMS_LEARNER | FB_PARAMS_CLUSTERING)};
const fb_option_group fb_engine_options = {"Method parameters", fb_param_table,
                                           FB_PARAMS_METRIC | FB_PARAMS_THREADS | FB_PARAMS_KERNEL |
                                               FB_PARAMS_ROUTE | FB_PARAMS_RANKS};

const char *fb_method_name(size_t index)
{
    return index < fb_method_count ? fb_methods[index].info.name : NULL;
}

/* The next option that was given from that table; NULL after the last. Start with NULL. */
static const fb_given *next_from(const fb_call *call, const fb_option *table, const fb_given *given)
{
    for (given = given ? given + 1 : call->given; given < call->given + call->given_count;
         given++) {
        if (given->group && given->group->table == table)
            return given;
    }
    return NULL;
}

fb_status fb_call_data_options(const fb_call *call, fb_data_options *options, fb_error *error)
{
    for (const fb_given *given = NULL; (given = next_from(call, fb_data_settings, given));)
        FB_TRY(fb_data_set(options, given->option->name, given->value, error));
    return FB_OK;
}

static fb_status read_params(const fb_call *call, const fb_method_info *method, fb_params *params,
                             fb_error *error)
{
    for (const fb_given *given = NULL; (given = next_from(call, fb_param_table, given));)
        FB_TRY(fb_params_set_leniently(method->name, method->params, params, given->option->name,
                                       given->value, error));
    return method->check ? method->check(method, params, error) : FB_OK;
}

fb_status fb_call_params(const fb_call *call, const fb_method *method, fb_params *params,
                         fb_error *error)
{
    return read_params(call, &method->info, params, error);
}

fb_status fb_call_listed_method(const fb_call *call, fb_method_list *methods,
                                const fb_method_info **info, fb_params *params, fb_error *error)
{
    *params = fb_params_default();
    FB_TRY(fb_method_list_find(methods, fb_call_value(call, "method"), info, error));
    FB_TRY(read_params(call, *info, params, error));
    const fb_status status = (*info)->available ? (*info)->available(error) : FB_OK;
    if (status != FB_OK)
        fb_error_prefix(error, "%s cannot run here", (*info)->name);
    return status;
}

fb_status fb_call_section(const fb_call *call, const fb_option *keys, fb_arena *arena,
                          fb_section *section, fb_error *error)
{
    fb_setting *settings = fb_arena_alloc(arena, call->given_count, sizeof *settings);
    if (!settings)
        return FB_OUT_OF_MEMORY(error);
    *section = (fb_section){call->command->name, call->command->name, .settings = settings};
    for (const fb_given *given = NULL; (given = next_from(call, keys, given));)
        settings[section->count++] = (fb_setting){given->option->name, given->value, given->flag};
    return FB_OK;
}
