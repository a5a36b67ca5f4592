#include "studies/sweep.h"

#include <string.h>

enum { MOST_KEYS = 64 };

const char *fb_section_method(const fb_section *section)
{
    const fb_setting *named = fb_section_find(section, "method");
    return named ? named->value : section->name;
}

fb_status fb_section_refuse_method(const fb_section *section, fb_error *error)
{
    const fb_setting *named = fb_section_find(section, "method");
    return FB_FAIL(error, FB_INVALID, "%s: %s%s", named ? named->origin : section->origin,
                   error->message,
                   named || !section->count ? "" : " A label needs a line `method = NAME`.");
}

typedef struct {
    const fb_section *section;
    const fb_option *table;
    fb_sweep_visitor *visit;
    void *context;
    fb_section choice;
} sweep;

static bool is_whole(const fb_option *table, const char *key)
{
    const fb_option *option = fb_option_find(table, key);
    if (option)
        return option->type == FB_OPTION_PATH || (option->flags & FB_OPTION_WHOLE);
    return strcmp(key, "method") == 0 || strcmp(key, "command") == 0;
}

static fb_status list_values(const sweep *over, const fb_setting *setting, fb_list *list,
                             fb_error *error)
{
    if (!is_whole(over->table, setting->key) && fb_list_parse(list, setting->value, error) != FB_OK)
        return fb_setting_refuse(setting, error);
    if (list->count == 0)
        list->items[list->count++] = setting->value;
    return FB_OK;
}

static fb_status sweep_from(sweep *over, size_t next, fb_error *error)
{
    if (next == over->section->count)
        return over->visit(&over->choice, over->context, error);
    const fb_setting *setting = &over->section->settings[next];
    fb_list list = {0};
    fb_status status = list_values(over, setting, &list, error);
    for (size_t i = 0; status == FB_OK && i < list.count; i++) {
        over->choice.settings[next] = (fb_setting){setting->key, list.items[i], setting->origin};
        status = sweep_from(over, next + 1, error);
    }
    fb_arena_free(&list.arena);
    return status;
}

fb_status fb_section_sweep(const fb_section *section, const fb_option *table,
                           fb_sweep_visitor *visit, void *context, fb_error *error)
{
    if (section->count > MOST_KEYS)
        return FB_FAIL(error, FB_INVALID, "%s: a method takes at most %d parameters",
                       section->origin, MOST_KEYS - 1);
    fb_setting chosen[MOST_KEYS];
    sweep over = {section, table, visit, context, *section};
    over.choice.settings = chosen;
    return sweep_from(&over, 0, error);
}
