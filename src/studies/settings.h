/* A section of a config as a study sees it, and the typed keys that it may hold. */
#ifndef FB_STUDIES_SETTINGS_H
#define FB_STUDIES_SETTINGS_H

#include "core/error.h"
#include "core/memory.h"
#include "core/text.h"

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

/* Refuses its key, with the nearest of the words that `speller` was offered and of `others`, which
 * ends in NULL or is NULL. */
fb_status fb_setting_refuse_key(const fb_setting *setting, fb_speller speller,
                                const char *const *others, fb_error *error);

typedef enum {
    FB_KEY_TEXT,
    FB_KEY_INTEGER,
    FB_KEY_NUMBER,
    FB_KEY_PERCENT, /* a number, with or without '%' */
    FB_KEY_SECONDS, /* a number, with or without s, ms, min or h */
    FB_KEY_SWITCH,  /* yes or no, as 1 or 0 */
} fb_key_type;

/* One row of the table that drives checking, defaults, spelling suggestions and the manifest. */
typedef struct {
    const char *name;
    fb_key_type type;
    bool list;          /* takes "1, 2, 5" and "10..90 step 10" */
    double least, most; /* a number's range */
    const char *preset; /* the default, as text; "" if the key may be left out */
    const char *help;
} fb_key;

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

/* The key's numbers, from the section or else its preset, in ascending order. */
fb_status fb_key_numbers(const fb_key *key, const fb_section *section, fb_numbers *numbers,
                         fb_error *error);

/* The same for a single number; 0 if the key is left out. */
fb_status fb_key_number(const fb_key *key, const fb_section *section, double *number,
                        fb_error *error);

const char *fb_key_text(const fb_key *key, const fb_section *section);

/* The single numbers of keys[first] to keys[end - 1], at the same places in `numbers`. Text keys
 * are passed over. */
fb_status fb_keys_read(const fb_key *keys, size_t first, size_t end, const fb_section *section,
                       double *numbers, fb_error *error);

/* Whether a text key that must be one of two words is the second, in any letter case. */
fb_status fb_key_either(const fb_key *key, const fb_section *section, const char *first,
                        const char *second, bool *is_second, fb_error *error);

/* Copies a text key, and refuses one that does not fit. */
fb_status fb_key_copy(const fb_key *key, const fb_section *section, char *text, size_t size,
                      fb_error *error);

/* Refuses a setting that is none of `keys`, as fb_setting_refuse_key does. */
fb_status fb_section_check_keys(const fb_section *section, const fb_key *keys, size_t count,
                                const char *const *others, fb_error *error);

#endif
