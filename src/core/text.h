/* Growing strings, strict number parsing and spelling suggestions. */
#ifndef FB_CORE_TEXT_H
#define FB_CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. Appending never fails on the spot: check `failed` once, at the end. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} fb_text;

void fb_text_append(fb_text *text, const void *bytes, size_t length);
void fb_text_add(fb_text *text, const char *string);
void fb_text_printf(fb_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes out `count` bytes, which must all be there. */
void fb_text_remove(fb_text *text, size_t start, size_t count);

/* The contents, terminated; "" while empty. */
const char *fb_text_string(const fb_text *text);
void fb_text_clear(fb_text *text);
void fb_text_free(fb_text *text);

/* The ending of a regular noun that is counted. */
static inline const char *fb_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The whole of `string` as decimal digits. */
bool fb_parse_unsigned(const char *string, uint64_t *value);

/* yes/no, true/false, on/off or 1/0, in any letter case. */
bool fb_parse_switch(const char *string, bool *value);

/* Offer it each valid word; `nearest` is the one that takes the fewest edits to reach from
 * `typed`. Starts as {.typed = word}. */
typedef struct {
    const char *typed;
    const char *nearest;
    size_t edits;
} fb_speller;

void fb_speller_offer(fb_speller *speller, const char *valid);

#endif
