#include "studies/common/variants.h"

#include "studies/external/external.h"
#include "studies/sweep.h"

#include <stdio.h>
#include <string.h>

/* Parameters that shape the result are always named; the others, when they are not the default. */
void fb_method_variant_describe(fb_variant *variant, unsigned groups)
{
    *variant->params = *variant->shaping = '\0';
    for (size_t i = 0; i < fb_param_count; i++) {
        const fb_param *param = &fb_param_table[i];
        if (!(param->group & groups))
            continue;
        char value[sizeof variant->values.mpirun_args];
        fb_param_format(param, &variant->values, value, sizeof value);
        if (param->shapes_result || strcmp(value, param->preset) != 0)
            fb_variant_add_param(variant, param->name, value, param->shapes_result);
    }
}

typedef struct {
    const fb_method *method;
    const fb_section *section;
    fb_variants *variants;
} sweep;

static fb_status add_variant(const sweep *over, const fb_params *params, fb_error *error)
{
    fb_variant variant = {.gpu = over->method->gpu,
                          .threaded = over->method->gpu || over->method->params & FB_PARAMS_THREADS,
                          .values = *params};
    snprintf(variant.algorithm, sizeof variant.algorithm, "%s", over->method->name);
    fb_method_variant_describe(&variant, over->method->params);
    fb_status status = over->method->check ? over->method->check(params, error) : FB_OK;
    if (status == FB_UNAVAILABLE) /* its cells will be skipped, with this reason */
        status = FB_OK;
    if (status == FB_OK)
        status = fb_variants_add(over->variants, &variant, error);
    if (status != FB_OK)
        fb_error_prefix(error, "%s", over->section->origin);
    return status;
}

static fb_status add_choice(const fb_section *choice, void *context, fb_error *error)
{
    const sweep *over = context;
    fb_params params = fb_params_default();
    for (size_t i = 0; i < choice->count; i++) {
        const fb_setting *setting = &choice->settings[i];
        if (strcmp(setting->key, "method") != 0 &&
            fb_method_set(over->method, &params, setting->key, setting->value, error) != FB_OK)
            return fb_setting_refuse(setting, error);
    }
    return add_variant(over, &params, error);
}

fb_status fb_method_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    if (fb_section_find(section, "command"))
        return fb_external_variants(section, variants, error);
    sweep over = {.section = section, .variants = variants};
    if (fb_method_find(fb_section_method(section), &over.method, error) != FB_OK)
        return fb_section_refuse_method(section, error);
    /* Commas belong to the value in a path or a command line, as in `--host a,b`. */
    static const char *const whole[] = {"method", "mpirun_args", "hostfile", NULL};
    return fb_section_sweep(section, whole, add_choice, &over, error);
}

fb_status fb_method_variant_start(const fb_variant *variant, fb_error *error)
{
    if (fb_variant_is_external(variant))
        return FB_OK;
    const fb_method *method;
    FB_TRY(fb_method_find(variant->algorithm, &method, error));
    return fb_method_start(method, error);
}
