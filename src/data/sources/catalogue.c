#include "data/sources/catalogue.h"

#include "core/text.h"
#include "data/locate.h"
#include "data/sources/verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char fb_builtin_catalogue[]; /* made from configs/catalogue.ini by the build */

const char *const fb_catalogue_file_keys[] = {"labels", "test", "test_labels", "path", NULL};

/* Keys of a set that describe it, and are no settings. */
static const char *const descriptive_keys[] = {"title",   "shape",  "credit",      "licence",
                                               "package", "system", "folder_only", NULL};

fb_status fb_catalogue_open(fb_ini *catalogue, fb_error *error)
{
    const char *path = getenv("FORESTBENCH_CATALOGUE");
    if (path && *path)
        return fb_ini_read(path, catalogue, error);
    return fb_ini_parse(fb_builtin_catalogue, strlen(fb_builtin_catalogue), "catalogue.ini",
                        catalogue, error);
}

const fb_ini_section *fb_catalogue_find(const fb_ini *catalogue, const char *name)
{
    char section[2 * FB_DATA_WORD_SIZE];
    snprintf(section, sizeof section, "dataset.%s", name);
    return fb_ini_find_section(catalogue, section);
}

fb_status fb_catalogue_require(const fb_ini *catalogue, const char *name,
                               const fb_ini_section **set, fb_error *error)
{
    *set = fb_catalogue_find(catalogue, name);
    if (*set)
        return FB_OK;
    fb_speller speller = {.typed = name, .nearest = NULL};
    for (size_t i = 0; i < catalogue->section_count; i++) {
        if (strcmp(catalogue->sections[i].kind, "dataset") == 0)
            fb_speller_offer(&speller, catalogue->sections[i].label);
    }
    return FB_FAIL(error, FB_INVALID,
                   "the catalogue has no data set '%s' (the nearest is '%s'; forestbench data list "
                   "shows them all)",
                   name, speller.nearest ? speller.nearest : "");
}

const fb_ini_section *fb_catalogue_file(const fb_ini *catalogue, const fb_ini_section *set,
                                        const char *name)
{
    char section[FB_DATA_PATH_SIZE];
    snprintf(section, sizeof section, "file.%s/%s", set->label, name);
    return fb_ini_find_section(catalogue, section);
}

static bool find_in(const fb_ini_section *set, const char *directory, const char *name, char *found)
{
    char nested[FB_DATA_PATH_SIZE];
    bool folder_only = false;
    snprintf(nested, sizeof nested, "%s/%s", set->label, name);
    fb_parse_switch(fb_ini_value(set, "folder_only"), &folder_only);
    return fb_find_in(directory, nested, found) ||
           (!folder_only && fb_find_in(directory, name, found));
}

bool fb_catalogue_locate(const fb_ini_section *set, const char *name, const char *directory,
                         char found[FB_DATA_PATH_SIZE])
{
    if (directory && *directory && find_in(set, directory, name, found))
        return true;
    char other[FB_DATA_PATH_SIZE];
    for (size_t position = 0; fb_next_data_directory(&position, other);) {
        if (find_in(set, other, name, found))
            return true;
    }
    const char *system = fb_ini_value(set, "system");
    return *system && fb_find_in(system, name, found);
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

static fb_status refuse_absent(const fb_ini *catalogue, const fb_ini_section *set, const char *name,
                               fb_error *error)
{
    const char *package = fb_ini_value(set, "package");
    char remedy[FB_DATA_WORD_SIZE];
    if (fb_catalogue_file(catalogue, set, name))
        snprintf(remedy, sizeof remedy, "get it with: forestbench data fetch %s", set->label);
    else
        snprintf(remedy, sizeof remedy, "it has no address to fetch from: %s",
                 fb_ini_value(set, "title"));
    return FB_FAIL(
        error, FB_INVALID,
        "the data set %s is not here (%s is not in FORESTBENCH_DATA or the cache); %s%s%s%s",
        set->label, name, *package ? "install the package " : "", package, *package ? ", or " : "",
        remedy);
}

static fb_status apply_entry(const fb_ini *catalogue, const fb_ini_section *set,
                             const fb_ini_entry *entry, const char *directory,
                             fb_data_options *options, fb_error *error)
{
    char found[FB_DATA_PATH_SIZE];
    if (!is_among(entry->key, fb_catalogue_file_keys))
        return fb_data_set(options, entry->key, entry->value, error);
    if (!fb_catalogue_locate(set, entry->value, directory, found))
        return refuse_absent(catalogue, set, entry->value, error);
    /* Sets can share their names and shape, as MNIST's imitations do. Labels are quick to check. */
    if (strcmp(entry->key, "labels") == 0 &&
        fb_verify_content(fb_catalogue_file(catalogue, set, entry->value), found, error) != FB_OK) {
        fb_error_prefix(error, "%s is not the labels file of %s", found, set->label);
        return FB_INVALID;
    }
    return fb_data_set(options, entry->key, found, error);
}

/* The shape is known only if the user's settings leave the reading as the catalogue has it. */
static void expect_shape(const fb_ini_section *set, fb_data_options *options)
{
    for (size_t i = 0; fb_data_settings[i].name; i++) {
        const char *name = fb_data_settings[i].name;
        if ((fb_data_settings[i].groups & FB_DATA_READ) && strcmp(name, "divide") != 0 &&
            fb_data_given(options, name))
            return;
    }
    char *rest;
    options->expected_rows = strtoull(fb_ini_value(set, "shape"), &rest, 10);
    options->expected_features = strtoull(rest + strspn(rest, " x"), NULL, 10);
}

fb_status fb_catalogue_apply(const fb_ini *catalogue, const fb_ini_section *set,
                             const char *directory, fb_data_options *options, fb_error *error)
{
    expect_shape(set, options);
    FB_TRY(fb_data_set(options, "catalogue", set->label, error));
    for (size_t i = 0; i < set->entry_count; i++) {
        const fb_ini_entry *entry = &set->entries[i];
        if (!is_among(entry->key, descriptive_keys) && !fb_data_given(options, entry->key))
            FB_TRY(apply_entry(catalogue, set, entry, directory, options, error));
    }
    return FB_OK;
}
