#include "studies/settings.h"

#include "core/parse/ini.h"
#include "core/sort.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const fb_setting *fb_section_find(const fb_section *section, const char *key)
{
    for (size_t i = 0; i < section->count; i++) {
        if (strcmp(section->settings[i].key, key) == 0)
            return &section->settings[i];
    }
    return NULL;
}

fb_status fb_setting_refuse(const fb_setting *setting, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "%s: %s", setting->origin, error->message);
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads a decimal number, and moves past it and the blanks behind it. */
static bool take_number(const char **text, double *number)
{
    char digits[64];
    size_t length = strspn(*text, "0123456789.eE+-");
    const char *dots = strstr(*text, "..");
    if (dots)
        length = fb_min_size(length, (size_t)(dots - *text));
    if (length == 0 || length >= sizeof digits)
        return false;
    memcpy(digits, *text, length);
    digits[length] = '\0';
    char *end;
    *number = strtod(digits, &end);
    *text = skip_blanks(*text + length);
    return !*end && isfinite(*number);
}

static bool take_word(const char **text, const char *word)
{
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text = skip_blanks(*text + strlen(word));
    return true;
}

static bool take_share(const char **text, double *number)
{
    const bool found = take_number(text, number);
    take_word(text, "%");
    return found;
}

static fb_status add_item(fb_list *list, const char *item, fb_error *error)
{
    if (list->count == FB_LIST_LIMIT)
        return FB_FAIL(error, FB_INVALID, "a list holds at most %d values", FB_LIST_LIMIT);
    list->items[list->count++] = fb_arena_string(&list->arena, item);
    return list->arena.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static fb_status add_item_or_range(fb_list *list, const char *item, fb_error *error)
{
    const char *rest = item;
    double first, last, step = 1;
    if (!take_share(&rest, &first) || !take_word(&rest, ".."))
        return add_item(list, item, error);
    bool valid = take_share(&rest, &last) && first <= last;
    const bool times = take_word(&rest, "times");
    if (times || take_word(&rest, "step"))
        valid = valid && take_share(&rest, &step);
    if (!valid || *rest || step <= (times ? 1 : 0) || (times && first <= 0))
        return FB_FAIL(error, FB_INVALID,
                       "'%s' is no rising range; write it as '1..5', '10..90 step 10' or "
                       "'1..64 times 2'",
                       item);
    double value = first;
    for (size_t i = 1; value <= last + fabs(last) * 1e-12; i++) {
        char text[40];
        snprintf(text, sizeof text, "%.14g", value);
        FB_TRY(add_item(list, text, error));
        value = times ? value * step : first + (double)i * step;
    }
    return FB_OK;
}

fb_status fb_list_parse(fb_list *list, const char *text, fb_error *error)
{
    size_t count;
    char **items = fb_ini_split_list(text, &list->arena, &count);
    if (!items)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        FB_TRY(add_item_or_range(list, items[i], error));
    return FB_OK;
}

static fb_status parse_numbers(const fb_option *key, const char *text, fb_list *list,
                               fb_numbers *numbers, fb_error *error)
{
    FB_TRY(key->flags & FB_OPTION_LIST ? fb_list_parse(list, text, error)
                                       : add_item(list, text, error));
    if (list->count == 0)
        return FB_FAIL(error, FB_INVALID, "%s has no value", key->name);
    for (size_t i = 0; i < list->count; i++) {
        fb_option_value value;
        FB_TRY(fb_option_parse(key, list->items[i], &value, error));
        numbers->values[i] = value.number;
    }
    fb_sort_numbers(numbers->values, list->count);
    for (size_t i = 1; i < list->count; i++) {
        if (numbers->values[i] == numbers->values[i - 1])
            return FB_FAIL(error, FB_INVALID, "%s lists %.14g twice", key->name,
                           numbers->values[i]);
    }
    numbers->count = list->count;
    return FB_OK;
}

fb_status fb_key_numbers(const fb_option *key, const fb_section *section, fb_numbers *numbers,
                         fb_error *error)
{
    const fb_setting *setting = fb_section_find(section, key->name);
    numbers->count = 0;
    if (!setting && !key->preset)
        return FB_OK;
    fb_list list = {0};
    const fb_status status = parse_numbers(key, fb_key_text(key, section), &list, numbers, error);
    fb_arena_free(&list.arena);
    return status != FB_OK && setting ? fb_setting_refuse(setting, error) : status;
}

fb_status fb_key_number(const fb_option *key, const fb_section *section, double *number,
                        fb_error *error)
{
    fb_numbers numbers;
    FB_TRY(fb_key_numbers(key, section, &numbers, error));
    *number = numbers.count ? numbers.values[0] : 0;
    return FB_OK;
}

const char *fb_key_text(const fb_option *key, const fb_section *section)
{
    const fb_setting *setting = fb_section_find(section, key->name);
    if (setting)
        return setting->value;
    return key->preset ? key->preset : "";
}

fb_status fb_section_read(const fb_section *section, const fb_option *keys, void *record,
                          fb_error *error)
{
    fb_options_preset(keys, record);
    for (const fb_option *key = keys; key->name; key++) {
        const fb_setting *setting = fb_section_find(section, key->name);
        if (setting && key->size && fb_option_set(key, record, setting->value, error) != FB_OK)
            return fb_setting_refuse(setting, error);
    }
    return FB_OK;
}

fb_status fb_section_check_keys(const fb_section *section, const fb_option *keys,
                                const char *const *others, fb_error *error)
{
    for (size_t i = 0; i < section->count; i++) {
        const fb_setting *setting = &section->settings[i];
        if (fb_option_find(keys, setting->key))
            continue;
        fb_speller speller = {.typed = setting->key};
        fb_options_offer(keys, 0, &speller);
        for (const char *const *other = others; other && *other; other++)
            fb_speller_offer(&speller, *other);
        return FB_FAIL(error, FB_INVALID, "%s: unknown key '%s'; did you mean '%s'?",
                       setting->origin, setting->key, speller.nearest);
    }
    return FB_OK;
}
