#include "studies/common/variants.h"

#include "studies/common/learners.h"
#include "studies/external/external.h"
#include "studies/sweep.h"

#include <stdio.h>
#include <string.h>

void fb_method_variant_describe(fb_variant *variant, unsigned groups)
{
    *variant->params = *variant->shaping = '\0';
    fb_text value = {0};
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (!fb_param_is_named(param, groups, &variant->values))
            continue;
        fb_text_clear(&value);
        fb_option_format(param, &variant->values, &value);
        fb_variant_add_param(variant, param->name, fb_text_string(&value),
                             param->flags & FB_OPTION_SHAPES_RESULT);
    }
    fb_text_free(&value);
}

typedef struct {
    const fb_method_info *method;
    const fb_section *section;
    fb_variants *variants;
    size_t first; /* of this section's variants */
} sweep;

static bool has_variant(const sweep *over, const fb_variant *variant)
{
    for (size_t i = over->first; i < over->variants->count; i++) {
        if (strcmp(over->variants->items[i].params, variant->params) == 0)
            return true;
    }
    return false;
}

static fb_status add_variant(const sweep *over, fb_params *params, fb_error *error)
{
    const fb_method_info *method = over->method;
    const bool may_repeat = method->params & FB_PARAMS_LEARNER &&
                            fb_suit_learner(over->section, (const fb_method *)method, params);
    fb_variant variant = {.gpu = method->gpu,
                          .threaded = method->gpu || method->params & FB_PARAMS_THREADS,
                          .values = *params};
    snprintf(variant.algorithm, sizeof variant.algorithm, "%s", method->name);
    fb_method_variant_describe(&variant, method->params);
    if (may_repeat && has_variant(over, &variant))
        return FB_OK;
    const fb_status status = method->check ? method->check(method, params, error) : FB_OK;
    /* If it is unavailable, its cells will be skipped, with this reason. */
    if (status != FB_OK && status != FB_UNAVAILABLE)
        return status;
    return fb_variants_add(over->variants, &variant, error);
}

static fb_status add_choice(const fb_section *choice, void *context, fb_error *error)
{
    const sweep *over = context;
    fb_params params = fb_params_default();
    for (size_t i = 0; i < choice->count; i++) {
        const fb_setting *setting = &choice->settings[i];
        if (strcmp(setting->key, "method") != 0 &&
            fb_params_set(over->method->name, over->method->params, &params, setting->key,
                          setting->value, error) != FB_OK)
            return fb_setting_refuse(setting, error);
    }
    const fb_status status = add_variant(over, &params, error);
    if (status != FB_OK)
        fb_error_prefix(error, "%s", choice->origin);
    return status;
}

fb_status fb_listed_variants(fb_method_list *methods, const fb_section *section,
                             fb_variants *variants, fb_error *error)
{
    sweep over = {NULL, section, variants, variants->count};
    if (fb_method_list_find(methods, fb_section_method(section), &over.method, error) != FB_OK)
        return fb_section_refuse_method(section, error);
    return fb_section_sweep(section, fb_param_table, add_choice, &over, error);
}

fb_status fb_method_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    if (fb_section_find(section, "command"))
        return fb_external_variants(section, variants, error);
    const fb_method *method;
    if (fb_method_find(fb_section_method(section), &method, error) != FB_OK)
        return fb_section_refuse_method(section, error);
    sweep over = {&method->info, section, variants, variants->count};
    return fb_section_sweep(section, fb_param_table, add_choice, &over, error);
}

fb_status fb_method_variant_start(const fb_variant *variant, fb_context *context, fb_error *error)
{
    if (fb_variant_is_external(variant))
        return FB_OK;
    const fb_method *method;
    FB_TRY(fb_method_find(variant->algorithm, &method, error));
    return fb_method_start(method, context, error);
}
