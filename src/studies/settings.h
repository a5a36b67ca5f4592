/* A section of a config as a study sees it, and the reading of its keys, which are options. */
#ifndef FB_STUDIES_SETTINGS_H
#define FB_STUDIES_SETTINGS_H

#include "core/memory.h"
#include "core/parse/option.h"

typedef struct {
    const char *key; /* in lower case, with '_' for '-' */
    const char *value;
    const char *origin; /* "FILE:LINE" or "--set ...", to put before a message */
} fb_setting;

typedef struct {
    const char *name; /* "letter" for [dataset.letter] */
    const char *origin;
    const char *folder; /* of the config, for relative paths */
    fb_setting *settings;
    size_t count, capacity;
} fb_section;

/* NULL if the key is not set. */
const fb_setting *fb_section_find(const fb_section *section, const char *key);

/* Puts the setting's origin before the message in `error`, and returns FB_INVALID. */
fb_status fb_setting_refuse(const fb_setting *setting, fb_error *error);

enum { FB_LIST_LIMIT = 1000 };

/* Starts as {0}. */
typedef struct {
    const char *items[FB_LIST_LIMIT];
    size_t count;
    fb_arena arena;
} fb_list;

/* Cuts "a, b, c" at its commas, and expands ranges: "1..4", "10..90 step 10", "1..64 times 2".
 * Free the arena afterwards, even on failure. */
fb_status fb_list_parse(fb_list *list, const char *text, fb_error *error);

typedef struct {
    double values[FB_LIST_LIMIT];
    size_t count;
} fb_numbers;

/* The key's numbers, from the section or else its preset, in ascending order. A switch is 0 or 1,
 * and a choice is its position. */
fb_status fb_key_numbers(const fb_option *key, const fb_section *section, fb_numbers *numbers,
                         fb_error *error);

/* The least of them; 0 if the key is left out. */
fb_status fb_key_number(const fb_option *key, const fb_section *section, double *number,
                        fb_error *error);

/* "" if the key is left out. */
const char *fb_key_text(const fb_option *key, const fb_section *section);

/* Fills the fields of `record` from the section, or else the presets. Keys without a field are
 * passed over. */
fb_status fb_section_read(const fb_section *section, const fb_option *keys, void *record,
                          fb_error *error);

/* Refuses a setting that is none of `keys`, with the nearest of them and of `others`, which ends in
 * NULL or is NULL. */
fb_status fb_section_check_keys(const fb_section *section, const fb_option *keys,
                                const char *const *others, fb_error *error);

#endif
