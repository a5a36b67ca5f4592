/* An experiment's INI file, with the command line's changes. fb_plan_make checks the keys. */
#ifndef FB_HARNESS_PLAN_CONFIG_H
#define FB_HARNESS_PLAN_CONFIG_H

#include "studies/settings.h"

typedef struct {
    fb_section *items;
    size_t count, capacity;
} fb_sections;

typedef struct {
    const char *path, *folder;
    const char *name; /* the file's, without its folder and extension */
    fb_section experiment;
    fb_sections datasets, methods;
    fb_arena strings;
} fb_config;

/* After a failure there is nothing to free. */
fb_status fb_config_read(fb_config *config, const char *path, fb_error *error);
fb_status fb_config_parse(fb_config *config, const void *bytes, size_t length, const char *path,
                          fb_error *error);
void fb_config_free(fb_config *config);

/* Applies "SECTION.KEY=VALUE". An empty value removes the key. */
fb_status fb_config_set(fb_config *config, const char *assignment, fb_error *error);

/* In any letter case; NULL if absent. */
fb_section *fb_sections_find(const fb_sections *sections, const char *name);

/* Adds or replaces a setting, whose text is borrowed. Release with free(section->settings). */
fb_status fb_section_put(fb_section *section, fb_setting setting, fb_error *error);

#endif
