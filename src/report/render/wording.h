/* Short strings for people to read. They live in an arena; when memory runs out they come back
 * empty and the arena remembers it, so that a caller checks once, at the end. */
#ifndef FB_REPORT_RENDER_WORDING_H
#define FB_REPORT_RENDER_WORDING_H

#include "core/memory.h"
#include "core/text.h"

const char *fb_words(fb_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* Moves `text` into the arena, and leaves it empty. */
const char *fb_words_keep(fb_arena *arena, fb_text *text) __attribute__((returns_nonnull));

/* Both with the separator between them, or the one that is not empty. */
const char *fb_words_join(fb_arena *arena, const char *first, const char *separator,
                          const char *second) __attribute__((returns_nonnull));

/* "1 cell", "2 cells". */
const char *fb_words_count(fb_arena *arena, size_t count, const char *noun);

/* The decimals that show `digits` significant digits of `value`. */
int fb_decimals(double value, int digits);

/* Three significant digits, and no exponent. */
const char *fb_words_number(fb_arena *arena, double value);

/* "0.031" or "<0.001"; "–" for NaN. */
const char *fb_words_p_value(fb_arena *arena, double p);

/* `text`, with an ellipsis in place of whatever passes `width` columns. */
const char *fb_words_shorten(fb_arena *arena, const char *text, size_t width);

/* A name made safe as part of a file name. Names that differ stay different. */
const char *fb_words_file_name(fb_arena *arena, const char *name);

/* The columns that UTF-8 text takes on a terminal: two for a Chinese character, none for an accent
 * that is written after its letter. */
size_t fb_words_width(const char *text);

/* The bytes of the longest start of `text` that takes at most `width` columns. */
size_t fb_words_fitting(const char *text, size_t width);

/* Strings in the order in which they were added. Starts as {0}. */
typedef struct {
    const char **items;
    size_t count, capacity;
} fb_strings;

void fb_strings_add(fb_arena *arena, fb_strings *list, const char *item);

/* The position of `item`, or the length of the list. */
size_t fb_strings_find(const fb_strings *list, const char *item);

/* The position of `item`, which is added if it is new. */
size_t fb_strings_include(fb_arena *arena, fb_strings *list, const char *item);

const char *fb_strings_join(fb_arena *arena, const fb_strings *list, const char *separator);

/* The pieces of `text` between any of the `separators`, without empty ones. */
fb_strings fb_strings_split(fb_arena *arena, const char *text, const char *separators);

/* Adds `text` as lines of at most `width` characters, unless one word is longer. */
void fb_strings_wrap(fb_arena *arena, fb_strings *lines, const char *text, size_t width);

/* fb_reserve for an array that lives in the arena. */
bool fb_arena_reserve(fb_arena *arena, void *items, size_t *capacity, size_t count, size_t size);

#endif
