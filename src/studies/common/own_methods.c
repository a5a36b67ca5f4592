#include "studies/common/own_methods.h"

#include "cpu/isa/isa_choice.h"
#include "studies/sweep.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

fb_status fb_own_method_find(const fb_own_methods *family, const char *name,
                             const fb_method_info **info, fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (const fb_method_info *const *known = family->infos; *known; known++) {
        *info = *known;
        if (strcasecmp((*known)->name, name) == 0)
            return FB_OK;
        fb_speller_offer(&speller, (*known)->name);
    }
    return FB_FAIL(error, FB_INVALID, "there is no method '%s' for this work; did you mean '%s'?",
                   name, speller.nearest);
}

const fb_key *fb_own_option_find(const fb_own_methods *family, const char *name)
{
    for (size_t i = 0; i < family->option_count; i++) {
        if (strcmp(family->options[i].name, name) == 0)
            return &family->options[i];
    }
    return NULL;
}

bool fb_own_method_takes(const fb_own_methods *family, const fb_method_info *info, const char *name)
{
    const fb_key *option = fb_own_option_find(family, name);
    return option && info->options >> (option - family->options) & 1;
}

fb_status fb_own_options_read(const fb_own_methods *family, const fb_method_info *info,
                              const fb_section *section, void *options, fb_error *error)
{
    char taken[256] = "";
    for (size_t i = 0; i < family->option_count; i++) {
        if (fb_own_method_takes(family, info, family->options[i].name))
            fb_add_word(taken, sizeof taken, "%s", family->options[i].name);
    }
    for (size_t i = 0; i < section->count; i++) {
        const fb_setting *setting = &section->settings[i];
        if (strcmp(setting->key, "method") != 0 && !fb_own_method_takes(family, info, setting->key))
            return FB_FAIL(error, FB_INVALID, "%s: %s has no parameter '%s'; it takes%s %s",
                           setting->origin, info->name, setting->key, *taken ? ":" : "",
                           *taken ? taken : "none");
    }
    return family->read(section, options, error);
}

fb_status fb_own_kernel_read(const fb_section *section, char *kernel, size_t size, fb_error *error)
{
    static const fb_key key = FB_KERNEL_OPTION;
    size_t build;
    FB_TRY(fb_key_copy(&key, section, kernel, size, error));
    if (fb_cpu_build_choose("this method", kernel, &build, error) == FB_INVALID)
        return fb_setting_refuse(fb_section_find(section, key.name), error);
    return FB_OK;
}

typedef struct {
    const fb_own_methods *family;
    const fb_method_info *info;
    fb_variants *variants;
} sweep;

static fb_status add_choice(const fb_section *choice, void *context, fb_error *error)
{
    const sweep *over = context;
    const fb_own_methods *family = over->family;
    fb_variant variant = {.gpu = over->info->gpu, .values = fb_params_default()};
    alignas(max_align_t) char options[sizeof variant.own] = {0};
    FB_TRY(fb_own_options_read(family, over->info, choice, options, error));
    memcpy(variant.own, options, sizeof options);
    snprintf(variant.algorithm, sizeof variant.algorithm, "%s", over->info->name);
    for (size_t i = 0; i < family->option_count; i++) {
        const fb_key *key = &family->options[i];
        const char *value = fb_key_text(key, choice);
        if (strcasecmp(value, key->preset) != 0)
            fb_variant_add_param(&variant, key->name, value, false);
    }
    static const fb_key threads = FB_THREADS_OPTION;
    double count;
    FB_TRY(fb_key_number(&threads, choice, &count, error));
    variant.threaded = fb_own_method_takes(family, over->info, threads.name);
    variant.values.threads = (uint64_t)count;
    return fb_variants_add(over->variants, &variant, error);
}

fb_status fb_own_variants(const fb_own_methods *family, const fb_section *section,
                          fb_variants *variants, fb_error *error)
{
    sweep over = {family, .variants = variants};
    if (fb_own_method_find(family, fb_section_method(section), &over.info, error) != FB_OK)
        return fb_section_refuse_method(section, error);
    return fb_section_sweep(section, (const char *[]){"method", NULL}, add_choice, &over, error);
}
