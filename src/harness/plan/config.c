#include "harness/plan/config.h"

#include "core/parse/ini.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 200 };

fb_section *fb_sections_find(const fb_sections *sections, const char *name)
{
    for (size_t i = 0; i < sections->count; i++) {
        if (strcasecmp(sections->items[i].name, name) == 0)
            return &sections->items[i];
    }
    return NULL;
}

fb_status fb_section_put(fb_section *section, fb_setting setting, fb_error *error)
{
    const fb_setting *old = fb_section_find(section, setting.key);
    const size_t place = old ? (size_t)(old - section->settings) : section->count;
    if (!fb_reserve(&section->settings, &section->capacity, place + 1, sizeof setting))
        return FB_OUT_OF_MEMORY(error);
    section->settings[place] = setting;
    section->count += !old;
    return FB_OK;
}

static void remove_setting(fb_section *section, const char *key)
{
    size_t kept = 0;
    for (size_t i = 0; i < section->count; i++) {
        if (strcmp(section->settings[i].key, key) != 0)
            section->settings[kept++] = section->settings[i];
    }
    section->count = kept;
}

/* Running out of memory shows in config->strings.failed. */
static const char *keep(fb_config *config, const char *text)
{
    const char *copy = fb_arena_string(&config->strings, text);
    return copy ? copy : "";
}

static const char *keep_text(fb_config *config, fb_text *text)
{
    config->strings.failed |= text->failed;
    const char *copy = keep(config, fb_text_string(text));
    fb_text_free(text);
    return copy;
}

static const char *line_origin(fb_config *config, size_t line)
{
    fb_text text = {0};
    fb_text_printf(&text, "%s:%zu", config->path, line);
    return keep_text(config, &text);
}

static fb_status refuse_kind(const char *kind, const char *origin, fb_error *error)
{
    fb_speller speller = {.typed = kind};
    fb_speller_offer(&speller, "experiment");
    fb_speller_offer(&speller, "dataset");
    fb_speller_offer(&speller, "method");
    return FB_FAIL(error, FB_INVALID,
                   "%s: unknown section '%s'; did you mean '%s'? A config has [experiment], "
                   "[dataset.NAME] and [method.NAME]",
                   origin, kind, speller.nearest);
}

static bool is_fit_name(const char *name)
{
    for (const char *c = name; *c; c++) {
        if ((unsigned char)*c < ' ')
            return false;
    }
    return *name && strlen(name) <= LONGEST_NAME;
}

/* Finds the section, or adds it. */
static fb_status open_section(fb_config *config, const char *kind, const char *name,
                              const char *origin, fb_section **section, fb_error *error)
{
    if (strcasecmp(kind, "experiment") == 0) {
        *section = &config->experiment;
        return *name ? FB_FAIL(error, FB_INVALID, "%s: [experiment] takes no name", origin) : FB_OK;
    }
    const bool dataset = strcasecmp(kind, "dataset") == 0;
    if (!dataset && strcasecmp(kind, "method") != 0)
        return refuse_kind(kind, origin, error);
    if (!is_fit_name(name))
        return FB_FAIL(error, FB_INVALID,
                       "%s: write [%s.NAME], with a name of 1 to %d printable characters", origin,
                       kind, LONGEST_NAME);
    fb_sections *sections = dataset ? &config->datasets : &config->methods;
    *section = fb_sections_find(sections, name);
    if (*section)
        return FB_OK;
    if (!fb_reserve(&sections->items, &sections->capacity, sections->count + 1, sizeof **section))
        return FB_OUT_OF_MEMORY(error);
    *section = &sections->items[sections->count++];
    **section =
        (fb_section){.name = keep(config, name), .origin = origin, .folder = config->folder};
    return FB_OK;
}

static fb_status take_section(fb_config *config, const fb_ini_section *from, fb_error *error)
{
    const char *origin = line_origin(config, from->line);
    fb_section *section;
    FB_TRY(open_section(config, from->kind, from->label, origin, &section, error));
    section->origin = origin;
    for (size_t i = 0; i < from->entry_count; i++) {
        const fb_ini_entry *entry = &from->entries[i];
        const fb_setting setting = {keep(config, entry->key), keep(config, entry->value),
                                    line_origin(config, entry->line)};
        FB_TRY(fb_section_put(section, setting, error));
    }
    return FB_OK;
}

static void name_after(fb_config *config, const char *path)
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *dot = strrchr(file, '.');
    fb_text text = {0};
    config->path = keep(config, path);
    fb_text_append(&text, slash ? path : ".", slash > path ? (size_t)(slash - path) : 1);
    config->folder = keep_text(config, &text);
    fb_text_append(&text, file, dot && dot > file ? (size_t)(dot - file) : strlen(file));
    config->name = keep_text(config, &text);
}

/* Frees `ini`. */
static fb_status take_ini(fb_config *config, fb_ini *ini, const char *path, fb_error *error)
{
    name_after(config, path);
    config->experiment =
        (fb_section){.name = "experiment", .origin = config->path, .folder = config->folder};
    fb_status status = FB_OK;
    for (size_t i = 0; status == FB_OK && i < ini->section_count; i++)
        status = take_section(config, &ini->sections[i], error);
    if (status == FB_OK && config->strings.failed)
        status = FB_OUT_OF_MEMORY(error);
    fb_ini_free(ini);
    if (status != FB_OK)
        fb_config_free(config);
    return status;
}

fb_status fb_config_read(fb_config *config, const char *path, fb_error *error)
{
    *config = (fb_config){0};
    fb_ini ini;
    FB_TRY(fb_ini_read(path, &ini, error));
    return take_ini(config, &ini, path, error);
}

fb_status fb_config_parse(fb_config *config, const void *bytes, size_t length, const char *path,
                          fb_error *error)
{
    *config = (fb_config){0};
    fb_ini ini;
    FB_TRY(fb_ini_parse(bytes, length, path, &ini, error));
    return take_ini(config, &ini, path, error);
}

static void free_sections(fb_sections *sections)
{
    for (size_t i = 0; i < sections->count; i++)
        free(sections->items[i].settings);
    free(sections->items);
}

void fb_config_free(fb_config *config)
{
    free(config->experiment.settings);
    free_sections(&config->datasets);
    free_sections(&config->methods);
    fb_arena_free(&config->strings);
    *config = (fb_config){0};
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && isblank((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Ends a string at `mark`, and returns what followed. */
static char *cut_at(char *mark)
{
    *mark = '\0';
    return trim(mark + 1);
}

fb_status fb_config_set(fb_config *config, const char *assignment, fb_error *error)
{
    fb_text text = {0};
    fb_text_printf(&text, "--set %s", assignment);
    const char *origin = keep_text(config, &text);
    char *kind = fb_arena_string(&config->strings, assignment);
    if (!kind)
        return FB_OUT_OF_MEMORY(error);
    char *equals = strchr(kind, '=');
    char *last_dot = equals ? memrchr(kind, '.', (size_t)(equals - kind)) : NULL;
    if (!last_dot)
        return FB_FAIL(error, FB_INVALID,
                       "%s: write SECTION.KEY=VALUE, such as experiment.rounds=3 or "
                       "dataset.letter.rows=5000",
                       origin);
    const char *value = cut_at(equals);
    char *key = cut_at(last_dot), *first_dot = strchr(kind, '.');
    const char *name = first_dot ? cut_at(first_dot) : "";
    for (char *c = key; *c; c++)
        *c = (char)(*c == '-' ? '_' : tolower((unsigned char)*c));
    fb_section *section;
    FB_TRY(open_section(config, trim(kind), name, origin, &section, error));
    if (config->strings.failed)
        return FB_OUT_OF_MEMORY(error);
    if (!*value && fb_section_find(section, key)) {
        remove_setting(section, key);
        return FB_OK;
    }
    return fb_section_put(section, (fb_setting){key, value, origin}, error);
}
