#include "cli/common/key_options.h"

#include <stdio.h>
#include <string.h>

bool fb_describe_key(const fb_key *keys, size_t count, size_t index, fb_option *option)
{
    if (index >= count)
        return false;
    const fb_key *key = &keys[index];
    const char *number = key->type == FB_KEY_INTEGER ? "N" : "X";
    *option = (fb_option){.name = key->name,
                          .value = key->type == FB_KEY_TEXT ? "TEXT" : number,
                          .help = key->help,
                          .preset = key->preset};
    return true;
}

fb_status fb_call_section(const fb_call *call, const fb_option_group *group, fb_arena *arena,
                          fb_section *section, fb_error *error)
{
    enum { ORIGIN_SIZE = 64 };
    fb_setting *settings = fb_arena_alloc(arena, call->given_count, sizeof *settings);
    char *origin = fb_arena_alloc(arena, call->given_count, ORIGIN_SIZE);
    if (!settings || !origin)
        return FB_OUT_OF_MEMORY(error);
    *section = (fb_section){call->command->name, call->command->name, .settings = settings};
    for (const fb_given *given = call->given; given < call->given + call->given_count; given++) {
        if (given->group != group)
            continue;
        snprintf(origin, ORIGIN_SIZE, "--%s", given->name);
        for (char *bar = origin; (bar = strchr(bar, '_'));)
            *bar = '-';
        settings[section->count++] = (fb_setting){given->name, given->value, origin};
        origin += ORIGIN_SIZE;
    }
    return FB_OK;
}

static void drop_idle_threads(const fb_own_methods *family, const fb_method_info *info,
                              fb_section *section)
{
    const fb_setting *threads = fb_section_find(section, "threads");
    if (threads && !fb_own_method_takes(family, info, threads->key))
        section->settings[threads - section->settings] = section->settings[--section->count];
}

fb_status fb_call_own_method(const fb_call *call, const fb_own_methods *family, const char *preset,
                             const fb_option_group *group, const fb_method_info **info,
                             void *options, fb_error *error)
{
    const char *name = fb_call_value(call, "method");
    FB_TRY(fb_own_method_find(family, name ? name : preset, info, error));
    fb_arena arena = {0};
    fb_section section;
    fb_status status = fb_call_section(call, group, &arena, &section, error);
    if (status == FB_OK) {
        drop_idle_threads(family, *info, &section);
        status = fb_own_options_read(family, *info, &section, options, error);
    }
    fb_arena_free(&arena);
    if (status == FB_OK && (*info)->available && (status = (*info)->available(error)) != FB_OK)
        fb_error_prefix(error, "%s cannot run here", (*info)->name);
    return status;
}
