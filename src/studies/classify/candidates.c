#include "studies/classify/candidates.h"

#include "studies/common/variants.h"
#include "studies/sweep.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const fb_option keys[] = {
    {"choose", "parameters whose listed values are chosen among on validation rows",
     FB_TEXT("NAMES"), FB_FIELD(fb_choice_rule, choose), .preset = ""},
    {"validation_percent", "the share of the training rows that validates", FB_PERCENT(1, 99),
     FB_FIELD(fb_choice_rule, validation_percent), .preset = "25"},
    {"choose_by", "the measure that decides",
     FB_CHOICE("accuracy|balanced_accuracy|opf_accuracy|kappa|macro_f1"),
     FB_FIELD(fb_choice_rule, choose_by), .preset = "accuracy"},
    {0},
};

static fb_status open_setting(const fb_section *section, const char *name, fb_candidates *parts,
                              fb_error *error)
{
    const fb_setting *setting = fb_section_find(section, name);
    const fb_option *param = fb_option_find(fb_param_table, name);
    if (!setting || fb_option_find(keys, name) || !strcmp(name, "method") ||
        !strcmp(name, "command"))
        return FB_FAIL(error, FB_INVALID,
                       "choose names '%s', which this section does not sweep; write, say, `k = 1, "
                       "3, 5` and `choose = k`",
                       name);
    if (param && !(param->flags & FB_OPTION_SHAPES_RESULT) && !fb_section_find(section, "command"))
        return FB_FAIL(error, FB_INVALID, "%s changes no result, so there is nothing to choose",
                       name);
    if (!fb_section_find(&parts->open, name))
        parts->open.settings[parts->open.count++] = *setting;
    return FB_OK;
}

static fb_status divide(const fb_section *section, fb_candidates *parts, fb_error *error)
{
    if (section->count > FB_MOST_SETTINGS)
        return FB_FAIL(error, FB_INVALID, "%s: a method takes at most %d parameters",
                       section->origin, FB_MOST_SETTINGS - 1);
    FB_TRY(fb_section_read(section, keys, &parts->how, error));
    parts->fixed = parts->open =
        (fb_section){section->name, section->origin, .folder = section->folder};
    parts->fixed.settings = parts->storage[0];
    parts->open.settings = parts->storage[1];
    char *rest, *names = parts->how.choose;
    for (char *c = names; *c; c++)
        *c = (char)(*c == '-' ? '_' : tolower((unsigned char)*c));
    for (const char *name = strtok_r(names, ", ", &rest); name;
         name = strtok_r(NULL, ", ", &rest)) {
        if (open_setting(section, name, parts, error) != FB_OK)
            return fb_setting_refuse(fb_section_find(section, "choose"), error);
    }
    for (const fb_setting *setting = section->settings;
         setting < section->settings + section->count; setting++) {
        if (!fb_option_find(keys, setting->key) && !fb_section_find(&parts->open, setting->key))
            parts->fixed.settings[parts->fixed.count++] = *setting;
    }
    return FB_OK;
}

fb_section fb_section_join(const fb_section *first, const fb_section *second,
                           fb_setting storage[FB_MOST_SETTINGS])
{
    fb_section joined = *first;
    joined.settings = memcpy(storage, first->settings, first->count * sizeof *storage);
    for (size_t i = 0; i < second->count; i++)
        storage[joined.count++] = second->settings[i];
    return joined;
}

/* The candidates travel as their section: "KEY\0VALUE\0" for each setting, after the method's name
 * and the config's folder, and before an empty key. */
static fb_status pack(const fb_section *section, fb_variant *variant, fb_error *error)
{
    fb_text text = {0};
    fb_text_printf(&text, "%s%c%s%c", section->name, 0, section->folder ? section->folder : "", 0);
    for (size_t i = 0; i < section->count; i++)
        fb_text_printf(&text, "%s%c%s%c", section->settings[i].key, 0, section->settings[i].value,
                       0);
    const bool fits = !text.failed && text.length < sizeof variant->candidates;
    if (fits)
        memcpy(variant->candidates, text.data, text.length + 1);
    fb_text_free(&text);
    return fits ? FB_OK
                : FB_FAIL(error, FB_INVALID,
                          "%s: with choose, a section may take %zu characters; write its lists as "
                          "ranges",
                          section->origin, sizeof variant->candidates);
}

fb_status fb_candidates_read(const fb_variant *variant, fb_candidates *parts, fb_error *error)
{
    fb_setting storage[FB_MOST_SETTINGS];
    const char *name = variant->candidates, *folder = strchr(name, 0) + 1;
    fb_section section = {name, name, folder, .settings = storage};
    for (const char *key = strchr(folder, 0) + 1; *key;) {
        const char *value = strchr(key, 0) + 1;
        storage[section.count++] = (fb_setting){key, value, name};
        key = strchr(value, 0) + 1;
    }
    return divide(&section, parts, error);
}

static void drop_word(char *list, const char *key)
{
    const size_t length = strlen(key);
    for (char *word = list; *word; word += strcspn(word, " "), word += strspn(word, " ")) {
        if (strncmp(word, key, length) != 0 || word[length] != '=')
            continue;
        const char *next = word + strcspn(word, " ");
        next += strspn(next, " ");
        if (!*next && word > list)
            word--;
        memmove(word, next, strlen(next) + 1);
        return;
    }
}

/* "k=1" becomes "k=1,3,5". */
static void name_candidates(fb_variant *variant, const fb_setting *setting)
{
    enum { LONGEST_LIST = 200 };
    fb_list list = {0};
    fb_text values = {0};
    fb_list_parse(&list, setting->value, NULL);
    for (size_t i = 0; i < list.count; i++)
        fb_text_printf(&values, "%s%s", i ? "," : "", list.items[i]);
    drop_word(variant->params, setting->key);
    drop_word(variant->shaping, setting->key);
    fb_variant_add_param(variant, setting->key,
                         values.length <= LONGEST_LIST ? fb_text_string(&values) : setting->value,
                         true);
    fb_text_free(&values);
    fb_arena_free(&list.arena);
}

static void name_chooser(fb_variant *variant, const fb_candidates *parts)
{
    fb_text text = {0};
    for (size_t i = 0; i < parts->open.count; i++) {
        name_candidates(variant, &parts->open.settings[i]);
        fb_text_printf(&text, "%s%s", i ? "," : "", parts->open.settings[i].key);
    }
    fb_variant_add_param(variant, "choose", fb_text_string(&text), true);
    fb_choice_rule defaults;
    fb_options_preset(keys, &defaults);
    for (const fb_option *key = keys + 1; key->name; key++) {
        fb_text_clear(&text);
        fb_option_format(key, &parts->how, &text);
        if (!fb_option_same(key, &parts->how, &defaults))
            fb_variant_add_param(variant, key->name, fb_text_string(&text), true);
    }
    fb_text_free(&text);
}

typedef struct {
    const fb_section *section;
    const fb_candidates *parts;
    fb_variants *variants;
} planning;

static fb_status add_chooser(const fb_section *fixed, void *context, fb_error *error)
{
    const planning *plan = context;
    fb_setting storage[FB_MOST_SETTINGS];
    fb_section whole = fb_section_join(fixed, &plan->parts->open, storage);
    fb_variants candidates = {0};
    const fb_status status = fb_method_variants(&whole, &candidates, error);
    fb_variant variant = status == FB_OK ? candidates.items[0] : (fb_variant){0};
    free(candidates.items);
    FB_TRY(status);
    name_chooser(&variant, plan->parts);
    for (const fb_option *key = keys; key->name; key++) {
        if (fb_section_find(plan->section, key->name))
            storage[whole.count++] = *fb_section_find(plan->section, key->name);
    }
    FB_TRY(pack(&whole, &variant, error));
    return fb_variants_add(plan->variants, &variant, error);
}

/* Another program may have a parameter of its own that is called `choose`. */
static bool chooses(const fb_section *section)
{
    const fb_setting *choose = fb_section_find(section, "choose");
    if (!choose || !fb_section_find(section, "command"))
        return choose != NULL;
    for (size_t i = 0; i < section->count; i++) {
        const char *key = section->settings[i].key;
        if (strlen(key) == strcspn(choose->value, ", ") &&
            strncasecmp(key, choose->value, strlen(key)) == 0)
            return true;
    }
    return false;
}

fb_status fb_classify_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    const fb_setting *algorithm = fb_section_find(section, "algorithm");
    if (algorithm && !fb_section_find(section, "command"))
        return FB_FAIL(error, FB_INVALID,
                       "%s: `algorithm` is for `study = clustering`; a classifier is chosen with "
                       "`learner`, and a method with `method`",
                       algorithm->origin);
    if (!chooses(section))
        return fb_method_variants(section, variants, error);
    fb_candidates parts;
    FB_TRY(divide(section, &parts, error));
    if (parts.open.count == 0)
        return FB_FAIL(error, FB_INVALID, "%s: choose names no parameter", section->origin);
    return fb_section_sweep(&parts.fixed, fb_param_table, add_chooser,
                            &(planning){section, &parts, variants}, error);
}
