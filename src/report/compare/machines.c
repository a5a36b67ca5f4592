#include "report/compare/machines.h"

#include <string.h>

/* With `up` at 0 the last part of a path, at 1 its parent's, and so on. */
static const char *path_part(fb_arena *arena, const char *path, size_t up)
{
    const fb_strings parts = fb_strings_split(arena, path, "/");
    return up < parts.count ? parts.items[parts.count - 1 - up] : path;
}

/* The last part that tells the paths apart, as MACHINE does in MACHINE/CONFIG, or else all. */
static fb_strings short_paths(const fb_results *folders, size_t count)
{
    static const size_t levels[] = {0, 1, 2, SIZE_MAX};
    fb_arena *arena = folders->arena;
    fb_strings names = {0}, distinct = {0};
    for (size_t level = 0; level < FB_COUNT(levels) && distinct.count < count; level++) {
        names = distinct = (fb_strings){0};
        for (size_t i = 0; i < count; i++) {
            const char *name = path_part(arena, folders[i].store.folder, levels[level]);
            fb_strings_add(arena, &names, name);
            fb_strings_include(arena, &distinct, name);
        }
    }
    return names;
}

static const char *main_device(const fb_results *results)
{
    const char *gpu = fb_results_fact(results, "machine.gpu");
    return *gpu ? gpu : fb_results_fact(results, "machine.cpu");
}

fb_strings fb_machine_names(const fb_results *folders, size_t count)
{
    fb_strings names = short_paths(folders, count);
    for (size_t i = 0; i < names.count; i++) {
        const char *device = main_device(&folders[i]);
        size_t alike = 0;
        for (size_t other = 0; other < count; other++)
            alike += strcmp(device, main_device(&folders[other])) == 0;
        if (*device && alike == 1)
            names.items[i] = device;
        else if (*device && (alike < count || *fb_results_fact(&folders[i], "machine.gpu")))
            names.items[i] = fb_words(folders->arena, "%s (%s)", device, names.items[i]);
    }
    return names;
}

static const struct {
    const char *heading, *key;
    const char *noun; /* for those whose difference is flagged */
} facts[] = {
    {"CPU", "machine.cpu", NULL},
    {"Threads", "machine.threads", NULL},
    {"GPU", "machine.gpu", NULL},
    {"Commit", "build.commit", "commit"},
    {"Build", "build.type", "build type"},
    {"Compiler", "build.compiler", "compiler"},
    {"Driver", "machine.gpu_module", "driver"},
    {"Driver's CUDA", "machine.gpu_driver", "driver's CUDA version"},
    {"CUDA", "library.cuda", "CUDA version"},
};

/* Of the driver's banner, only the version matters. */
static const char *fact_of(const fb_results *results, size_t fact)
{
    const char *value = fb_results_fact(results, "%s", facts[fact].key);
    const fb_strings words = fb_strings_split(results->arena, value, " ");
    for (size_t i = 0; strcmp(facts[fact].key, "machine.gpu_module") == 0 && i < words.count; i++) {
        if (strchr(words.items[i], '.') && !words.items[i][strspn(words.items[i], "0123456789.")])
            return words.items[i];
    }
    return value;
}

fb_strings fb_machine_differences(const fb_results *folders, size_t count)
{
    fb_arena *arena = folders->arena;
    fb_strings warnings = {0};
    for (size_t fact = 0; fact < FB_COUNT(facts); fact++) {
        fb_strings values = {0}, listed = {0};
        for (size_t i = 0; facts[fact].noun && i < count; i++) {
            const char *value = fact_of(&folders[i], fact);
            if (!*value)
                continue;
            fb_strings_include(arena, &values, value);
            fb_strings_include(arena, &listed,
                               fb_words(arena, "%s in %s", value, folders[i].store.folder));
        }
        if (values.count > 1)
            fb_strings_add(arena, &warnings,
                           fb_words(arena, "Warning: the %s differs: %s.", facts[fact].noun,
                                    fb_strings_join(arena, &listed, ", ")));
    }
    return warnings;
}

fb_text_table fb_machine_table(const fb_results *folders, size_t count)
{
    fb_arena *arena = folders->arena;
    fb_text_table table = {arena, "machines", "Machines and builds", .key_columns = 1};
    fb_text_table_add_column(&table, "Folder", FB_TEXT_TABLE_NAME);
    bool known[FB_COUNT(facts)] = {0};
    for (size_t fact = 0; fact < FB_COUNT(facts); fact++) {
        for (size_t i = 0; i < count; i++)
            known[fact] |= *fact_of(&folders[i], fact) != '\0';
        if (known[fact])
            fb_text_table_add_column(&table, facts[fact].heading, FB_TEXT_TABLE_PROSE);
    }
    fb_strings listed = {0};
    for (const fb_results *results = folders; results < folders + count; results++) {
        if (fb_strings_find(&listed, results->store.folder) < listed.count)
            continue;
        fb_strings_add(arena, &listed, results->store.folder);
        fb_text_table_add(&table, results->store.folder);
        for (size_t fact = 0; fact < FB_COUNT(facts); fact++) {
            const char *value = fact_of(results, fact);
            if (known[fact])
                fb_text_table_add(&table, *value ? value : "–");
        }
        const fb_strings warnings = fb_results_warnings(results);
        for (size_t i = 0; i < warnings.count; i++)
            fb_text_table_note(&table, fb_words(arena, "Warning from %s: %s.",
                                                results->store.folder, warnings.items[i]));
    }
    return table;
}
