#include "harness/plan/methods.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fb_find_param_files(const fb_config *config, fb_params *params)
{
    for (const fb_option *param = fb_param_table; param->name; param++) {
        const char *name = (const char *)params + param->offset;
        if (param->type != FB_OPTION_PATH || !*name || *name == '/')
            continue;
        fb_text beside = {0};
        fb_text_printf(&beside, "%s/%s", config->folder, name);
        if (access(fb_text_string(&beside), R_OK) == 0)
            fb_option_set(param, params, beside.data, NULL);
        fb_text_free(&beside);
    }
}

/* Data sets share the variants that they have in common. */
static fb_status pick(fb_plan *plan, fb_planned_input *input, const char *label,
                      fb_variant *variant, const char *origin, fb_error *error)
{
    size_t number = 0;
    while (number < plan->variants.count &&
           (strcmp(plan->labels[number], label) != 0 ||
            strcmp(plan->variants.items[number].params, variant->params) != 0))
        number++;
    if (number == plan->variants.count) {
        fb_find_param_files(plan->config, &variant->values);
        FB_TRY(fb_variants_add(&plan->variants, variant, error));
        plan->labels[number] = label;
    }
    for (size_t i = 0; i < input->variant_count; i++) {
        if (input->variants[i] == number)
            return FB_FAIL(error, FB_INVALID, "%s: '%s%s%s' is listed twice", origin, label,
                           *variant->params ? " " : "", variant->params);
    }
    input->variants[input->variant_count++] = number;
    return FB_OK;
}

/* The method's own section, and what the data set gives it. */
static fb_status complete_section(const fb_plan *plan, const fb_source *source, fb_section *section,
                                  fb_error *error)
{
    const fb_section *own = fb_sections_find(&plan->config->methods, section->name);
    for (size_t i = 0; own && i < own->count; i++)
        FB_TRY(fb_section_put(section, own->settings[i], error));
    for (const fb_option *param = fb_param_table; param->name; param++) {
        fb_setting setting;
        if (fb_section_find(section, param->name) ||
            !plan->study->method_default(source, section, param, &setting))
            continue;
        section->origin = setting.origin;
        FB_TRY(fb_section_put(section, setting, error));
    }
    return FB_OK;
}

static fb_status pick_anew(fb_plan *plan, fb_planned_input *input, const char *label,
                           fb_error *error)
{
    fb_section section = {label, input->source.section.origin, .folder = plan->config->folder};
    fb_variants variants = {0};
    fb_status status = complete_section(plan, &input->source, &section, error);
    if (status == FB_OK)
        status = plan->study->variants(&section, &variants, error);
    for (size_t i = 0; status == FB_OK && i < variants.count; i++)
        status = pick(plan, input, label, &variants.items[i], section.origin, error);
    free(variants.items);
    free(section.settings);
    return status;
}

fb_status fb_plan_apply_default(fb_plan *plan, fb_planned_input *input, fb_error *error)
{
    if (!plan->study->method_default)
        return FB_OK;
    const char *labels[FB_LIST_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < input->variant_count; i++) {
        const char *label = plan->labels[input->variants[i]];
        if (count == 0 || strcmp(labels[count - 1], label) != 0)
            labels[count++] = label;
    }
    input->variant_count = 0;
    for (size_t i = 0; i < count; i++)
        FB_TRY(pick_anew(plan, input, labels[i], error));
    return FB_OK;
}
