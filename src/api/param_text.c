#include "api/param_text.h"

#include <stdlib.h>
#include <string.h>

typedef fb_status param_setter(const char *method, unsigned groups, fb_params *params,
                               const char *name, const char *value, fb_error *error);

fb_status fb_params_set_leniently(const char *method, unsigned groups, fb_params *params,
                                  const char *name, const char *value, fb_error *error)
{
    if (strcmp(name, "threads") == 0 || (strcmp(name, "ranks") == 0 && strcmp(value, "1") == 0))
        groups |= FB_PARAMS_THREADS | FB_PARAMS_RANKS;
    if (strcmp(name, "learner") == 0 && strcmp(value, fb_learner_name(0)) == 0)
        groups |= FB_PARAMS_LEARNER;
    return fb_params_set(method, groups, params, name, value, error);
}

static fb_status set_saved(const char *method, unsigned groups, fb_params *params, const char *name,
                           const char *value, fb_error *error)
{
    const fb_option *param = fb_option_find(fb_param_table, name);
    if (param && !(param->flags & FB_OPTION_SHAPES_RESULT))
        return FB_FAIL(error, FB_INVALID, "a model may not set '%s'", name);
    return fb_params_set(method, groups, params, name, value, error);
}

static fb_status read_pairs(const fb_method *method, fb_params *params, const char *text,
                            param_setter *set, fb_error *error)
{
    char *copy = strdup(text ? text : ""), *rest;
    if (!copy)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = FB_OK;
    for (char *pair = strtok_r(copy, " ,", &rest); pair && status == FB_OK;
         pair = strtok_r(NULL, " ,", &rest)) {
        char *equals = strchr(pair, '=');
        if (equals) {
            *equals = '\0';
            status = set(method->info.name, method->info.params, params, pair, equals + 1, error);
        } else {
            status = FB_FAIL(error, FB_INVALID, "expected NAME=VALUE, not '%s'", pair);
        }
    }
    free(copy);
    return status;
}

fb_status fb_params_read_text(const fb_method *method, fb_params *params, const char *text,
                              fb_error *error)
{
    return read_pairs(method, params, text, fb_params_set_leniently, error);
}

fb_status fb_params_read_saved(const fb_method *method, fb_params *params, const char *text,
                               fb_error *error)
{
    return read_pairs(method, params, text, set_saved, error);
}

void fb_params_write_text(const fb_method *method, const fb_params *params, fb_text *text)
{
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (!(param->flags & FB_OPTION_SHAPES_RESULT) ||
            !fb_param_is_named(param, method->info.params, params))
            continue;
        fb_text_printf(text, "%s%s=", text->length ? " " : "", param->name);
        fb_option_format(param, params, text);
    }
}
