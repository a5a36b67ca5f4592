#include "core/parse/option.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const fb_option *fb_option_find(const fb_option *table, const char *name)
{
    for (const fb_option *option = table; option && option->name; option++) {
        if (strcmp(option->name, name) == 0)
            return option;
    }
    return NULL;
}

void fb_options_offer(const fb_option *table, unsigned groups, fb_speller *speller)
{
    for (const fb_option *option = table; option && option->name; option++) {
        if (fb_option_in(option, groups))
            fb_speller_offer(speller, option->name);
    }
}

const char *fb_option_placeholder(const fb_option *option)
{
    static const char *const by_type[] = {
        [FB_OPTION_TEXT] = "TEXT",       [FB_OPTION_PATH] = "FILE",   [FB_OPTION_SWITCH] = NULL,
        [FB_OPTION_CHOICE] = "NAME",     [FB_OPTION_INTEGER] = "N",   [FB_OPTION_REAL] = "X",
        [FB_OPTION_PERCENT] = "PERCENT", [FB_OPTION_SECONDS] = "TIME"};
    return option->value ? option->value : by_type[option->type];
}

/* ---- Choices ---- */

bool fb_option_choice(const fb_option *option, size_t index, char word[FB_OPTION_WORD_SIZE])
{
    const char *name = option->value && strchr(option->value, '|') ? option->value : NULL;
    if (option->choice)
        name = option->choice(index);
    for (; !option->choice && name && index > 0; index--) {
        const char *bar = strchr(name, '|');
        name = bar ? bar + 1 : NULL;
    }
    if (name)
        snprintf(word, FB_OPTION_WORD_SIZE, "%.*s", (int)strcspn(name, "|"), name);
    return name != NULL;
}

void fb_option_list_choices(const fb_option *option, fb_text *text)
{
    char word[FB_OPTION_WORD_SIZE];
    for (size_t i = 0; fb_option_choice(option, i, word); i++)
        fb_text_printf(text, "%s%s", i ? "|" : "", word);
}

/* "Z-score" is "zscore", and "chi_square" is "chi-square". */
static bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static fb_status parse_choice(const fb_option *option, const char *text, double *number,
                              fb_error *error)
{
    char word[FB_OPTION_WORD_SIZE];
    for (size_t i = 0; fb_option_choice(option, i, word); i++) {
        *number = option->least + (double)i;
        if (same_word(word, text))
            return FB_OK;
    }
    char other[FB_OPTION_WORD_SIZE];
    if (!fb_option_choice(option, 2, word) && fb_option_choice(option, 0, word) &&
        fb_option_choice(option, 1, other))
        return FB_FAIL(error, FB_INVALID, "%s must be %s or %s, not '%s'", option->name, word,
                       other, text);
    fb_text choices = {0};
    fb_option_list_choices(option, &choices);
    fb_error_set(error, FB_INVALID, "%s must be one of %s, not '%s'", option->name,
                 fb_text_string(&choices), text);
    fb_text_free(&choices);
    return FB_INVALID;
}

/* ---- Numbers ---- */

/* What a number with this unit is multiplied by; 0 if the type has no such unit. */
static double unit_factor(fb_option_type type, const char *unit)
{
    static const struct {
        fb_option_type type;
        const char *name;
        double factor;
    } units[] = {{FB_OPTION_PERCENT, "%", 1},
                 {FB_OPTION_SECONDS, "ms", 1e-3},
                 {FB_OPTION_SECONDS, "s", 1},
                 {FB_OPTION_SECONDS, "min", 60},
                 {FB_OPTION_SECONDS, "h", 3600}};
    for (size_t i = 0; i < FB_COUNT(units); i++) {
        if (units[i].type == type && strcasecmp(units[i].name, unit) == 0)
            return units[i].factor;
    }
    return *unit ? 0 : 1;
}

static bool read_number(const fb_option *option, const char *text, fb_option_value *value)
{
    const bool integer = option->type == FB_OPTION_INTEGER;
    if (integer && fb_parse_unsigned(text, &value->integer)) {
        value->number = (double)value->integer;
        return true;
    }
    char digits[512];
    const size_t length = strspn(text, "0123456789.eE+-");
    const double factor = unit_factor(option->type, text + length + strspn(text + length, " \t"));
    snprintf(digits, sizeof digits, "%.*s", (int)fb_min_size(length, sizeof digits), text);
    if (length >= sizeof digits || factor == 0 || !fb_parse_double(digits, &value->number))
        return false;
    value->number *= factor;
    if (!integer)
        return true;
    /* Such as 1e6, as long as a double holds it exactly. */
    if (value->number < 0 || value->number >= 0x1p53 || value->number != floor(value->number))
        return false;
    value->integer = (uint64_t)value->number;
    return true;
}

static fb_status refuse_number(const fb_option *option, const char *text, fb_error *error)
{
    static const char *const kinds[] = {[FB_OPTION_REAL] = "a number",
                                        [FB_OPTION_PERCENT] = "a percentage",
                                        [FB_OPTION_SECONDS] = "a time in seconds"};
    if (option->type != FB_OPTION_INTEGER)
        return FB_FAIL(error, FB_INVALID, "%s must be %s from %.10g to %.10g, not '%s'",
                       option->name, kinds[option->type], option->least, option->most, text);
    return FB_FAIL(error, FB_INVALID,
                   "%s must be a whole number from %.0f to %" PRIu64 ", not '%s'", option->name,
                   option->least, option->most < 0x1p64 ? (uint64_t)option->most : UINT64_MAX,
                   text);
}

static fb_status parse_respelt(const fb_option *option, const char **text, fb_option_value *value,
                               fb_error *error)
{
    *value = (fb_option_value){0};
    if (option->respell)
        FB_TRY(option->respell(text, error));
    bool on;
    switch (option->type) {
    case FB_OPTION_TEXT:
    case FB_OPTION_PATH:
        return FB_OK;
    case FB_OPTION_SWITCH:
        if (!fb_parse_switch(*text, &on))
            return FB_FAIL(error, FB_INVALID, "%s must be yes or no, not '%s'", option->name,
                           *text);
        value->number = on;
        return FB_OK;
    case FB_OPTION_CHOICE:
        return parse_choice(option, *text, &value->number, error);
    default:
        if (read_number(option, *text, value) && value->number >= option->least &&
            value->number <= option->most)
            return FB_OK;
        return refuse_number(option, *text, error);
    }
}

fb_status fb_option_parse(const fb_option *option, const char *text, fb_option_value *value,
                          fb_error *error)
{
    return parse_respelt(option, &text, value, error);
}

/* ---- Fields ---- */

fb_status fb_option_set(const fb_option *option, void *record, const char *text, fb_error *error)
{
    void *field = (char *)record + option->offset;
    fb_option_value value;
    FB_TRY(parse_respelt(option, &text, &value, error));
    switch (option->type) {
    case FB_OPTION_TEXT:
    case FB_OPTION_PATH:
        if (strlen(text) >= option->size)
            return FB_FAIL(error, FB_INVALID, "%s is longer than %zu characters", option->name,
                           option->size - 1);
        strncpy(field, text, option->size); /* the zeros let records be compared as bytes */
        break;
    case FB_OPTION_SWITCH:
        *(bool *)field = value.number != 0;
        break;
    case FB_OPTION_CHOICE:
        *(int *)field = (int)value.number;
        break;
    case FB_OPTION_INTEGER:
        *(uint64_t *)field = value.integer;
        break;
    default:
        *(double *)field = value.number;
    }
    return FB_OK;
}

void fb_options_preset(const fb_option *table, void *record)
{
    for (const fb_option *option = table; option->name; option++) {
        if (option->preset && option->size)
            fb_option_set(option, record, option->preset, NULL);
    }
}

void fb_option_format(const fb_option *option, const void *record, fb_text *text)
{
    const void *field = (const char *)record + option->offset;
    char word[FB_OPTION_WORD_SIZE] = "";
    switch (option->type) {
    case FB_OPTION_TEXT:
    case FB_OPTION_PATH:
        fb_text_add(text, field);
        break;
    case FB_OPTION_SWITCH:
        fb_text_add(text, *(const bool *)field ? "yes" : "no");
        break;
    case FB_OPTION_CHOICE:
        fb_option_choice(option, (size_t)(*(const int *)field - (int)option->least), word);
        fb_text_add(text, word);
        break;
    case FB_OPTION_INTEGER:
        fb_text_printf(text, "%" PRIu64, *(const uint64_t *)field);
        break;
    default:
        fb_format_double(*(const double *)field, word);
        fb_text_add(text, word);
    }
}

bool fb_option_same(const fb_option *option, const void *a, const void *b)
{
    const char *x = (const char *)a + option->offset, *y = (const char *)b + option->offset;
    return (fb_option_is_text(option) ? strcmp(x, y) : memcmp(x, y, option->size)) == 0;
}
