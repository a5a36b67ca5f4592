/* An option is declared once, as a row of a table. The row drives its config key, its flag, its
 * place in a parameter string, help, the manual page and completion:
 *
 *     {"trees", "trees in the forest", FB_INTEGER(1, 4096), FB_FIELD(fb_params, trees),
 *      .preset = "16"},
 *
 * A table ends with {0}. */
#ifndef FB_CORE_PARSE_OPTION_H
#define FB_CORE_PARSE_OPTION_H

#include "core/error.h"
#include "core/text.h"

/* Each with the type of the field that holds it. */
typedef enum {
    FB_OPTION_TEXT,    /* char[] */
    FB_OPTION_PATH,    /* char[]: a file or a folder */
    FB_OPTION_SWITCH,  /* bool */
    FB_OPTION_CHOICE,  /* int or an enum: `least` plus the choice's position */
    FB_OPTION_INTEGER, /* uint64_t */
    FB_OPTION_REAL,    /* double */
    FB_OPTION_PERCENT, /* double, written with or without '%' */
    FB_OPTION_SECONDS, /* double, written with or without s, ms, min or h */
} fb_option_type;

enum {
    FB_OPTION_REQUIRED = 1 << 0,
    FB_OPTION_REPEATS = 1 << 1,       /* the flag may be given more than once */
    FB_OPTION_LIST = 1 << 2,          /* the key takes "1, 2, 5" and "10..90 step 10" */
    FB_OPTION_WHOLE = 1 << 3,         /* commas belong to the value, as they do in a path */
    FB_OPTION_SHAPES_RESULT = 1 << 4, /* it changes more than where or how fast work is done */
    FB_OPTION_ALWAYS_NAMED = 1 << 5,  /* results and models state it even at its default */
    FB_OPTION_INPUT = 1 << 6,         /* a file that is read, and so must be no output */
};

typedef struct fb_option fb_option;
struct fb_option {
    const char *name; /* as in a config; a flag spells '_' as '-' */
    const char *help;
    fb_option_type type;
    char letter;        /* a flag's short form, or 0 */
    const char *preset; /* the default, as text; NULL if there is none */
    const char *value;  /* what help calls the value, such as "DIR"; or the choices, as "a|b|c" */
    /* Choices that come from a table: the name of each, and NULL past the last. For a text they
     * are only offered as completions. */
    const char *(*choice)(size_t index);
    double least, most;  /* a number's range */
    size_t offset, size; /* of its field, where the table fills a struct */
    unsigned groups;     /* bits of the table's own, by which a user of it selects rows */
    unsigned flags;
    /* Optional: turns other spellings of a value into one that the type takes, or refuses it. */
    fb_status (*respell)(const char **text, fb_error *error);
};

#define FB_TEXT(placeholder) .type = FB_OPTION_TEXT, .value = (placeholder)
#define FB_PATH(placeholder) .type = FB_OPTION_PATH, .value = (placeholder)
#define FB_SWITCH .type = FB_OPTION_SWITCH
#define FB_CHOICE(choices) .type = FB_OPTION_CHOICE, .value = (choices)
#define FB_CHOICE_FROM(function) .type = FB_OPTION_CHOICE, .choice = (function)
#define FB_INTEGER(low, high) .type = FB_OPTION_INTEGER, .least = (low), .most = (double)(high)
#define FB_REAL(low, high) .type = FB_OPTION_REAL, .least = (low), .most = (high)
#define FB_PERCENT(low, high) .type = FB_OPTION_PERCENT, .least = (low), .most = (high)
#define FB_DURATION(low, high) .type = FB_OPTION_SECONDS, .least = (low), .most = (high)
#define FB_FIELD(record, field)                                                                    \
    .offset = offsetof(record, field), .size = sizeof(((record *)0)->field)

enum { FB_OPTION_WORD_SIZE = 64 };

/* NULL if the table has none of that name. */
const fb_option *fb_option_find(const fb_option *table, const char *name);

/* Whether the row is in one of the groups. 0 selects every row. */
static inline bool fb_option_in(const fb_option *option, unsigned groups)
{
    return groups == 0 || (option->groups & groups) != 0;
}

/* Offers the names of the rows in those groups as spellings. */
void fb_options_offer(const fb_option *table, unsigned groups, fb_speller *speller);

static inline bool fb_option_is_text(const fb_option *option)
{
    return option->type == FB_OPTION_TEXT || option->type == FB_OPTION_PATH;
}

/* What help calls the value; NULL for a switch. */
const char *fb_option_placeholder(const fb_option *option);

/* Writes choice number `index`, and returns false past the last. */
bool fb_option_choice(const fb_option *option, size_t index, char word[FB_OPTION_WORD_SIZE]);

/* Appends the choices as "a|b|c". */
void fb_option_list_choices(const fb_option *option, fb_text *text);

/* A value that is no text. A switch is 0 or 1. */
typedef struct {
    double number;
    uint64_t integer; /* exact beyond 2^53 */
} fb_option_value;

/* Refuses a value of the wrong kind or out of range. Any text passes, as zeros. */
fb_status fb_option_parse(const fb_option *option, const char *text, fb_option_value *value,
                          fb_error *error);

/* Parses `text` into the option's field of `record`. */
fb_status fb_option_set(const fb_option *option, void *record, const char *text, fb_error *error);

/* Sets every field that has a preset. */
void fb_options_preset(const fb_option *table, void *record);

/* Appends the field as fb_option_set reads it. */
void fb_option_format(const fb_option *option, const void *record, fb_text *text);

/* Whether the field is the same in two records. */
bool fb_option_same(const fb_option *option, const void *a, const void *b);

#endif
