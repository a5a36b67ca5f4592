#include "report/render/wording.h"

#include "core/random.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

const char *fb_words(fb_arena *arena, const char *format, ...)
{
    char *made;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&made, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *kept = fb_arena_string(arena, made);
    free(made);
    return kept ? kept : "";
}

const char *fb_words_keep(fb_arena *arena, fb_text *text)
{
    const char *kept = fb_arena_string(arena, fb_text_string(text));
    arena->failed |= text->failed;
    fb_text_free(text);
    return kept ? kept : "";
}

const char *fb_words_join(fb_arena *arena, const char *first, const char *separator,
                          const char *second)
{
    if (!*first || !*second)
        return *first ? first : second;
    return fb_words(arena, "%s%s%s", first, separator, second);
}

const char *fb_words_count(fb_arena *arena, size_t count, const char *noun)
{
    return fb_words(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

int fb_decimals(double value, int digits)
{
    if (value == 0 || !isfinite(value))
        return 0;
    return (int)fmin(12, fmax(0, digits - 1 - floor(log10(fabs(value)))));
}

const char *fb_words_number(fb_arena *arena, double value)
{
    return fb_words(arena, "%.*f", fb_decimals(value, 3), value);
}

const char *fb_words_p_value(fb_arena *arena, double p)
{
    if (isnan(p))
        return "–";
    return p < 0.001 ? "<0.001" : fb_words(arena, "%.3f", p);
}

const char *fb_words_shorten(fb_arena *arena, const char *text, size_t width)
{
    if (fb_words_width(text) <= width)
        return text;
    return fb_words(arena, "%.*s…", (int)fb_words_fitting(text, width - 1), text);
}

const char *fb_words_file_name(fb_arena *arena, const char *name)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
    char plain[61] = {0};
    size_t length = 0;
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = fb_mix(hash + (unsigned char)*at);
        if (length + 1 < sizeof plain && strchr(safe, *at))
            plain[length++] = *at;
    }
    if (strcmp(plain, name) == 0)
        return name;
    return fb_words(arena, "%s-%08x", plain, (unsigned)(hash >> 32));
}

/* Steps over one character, and returns its columns. What is not printable is shown as one. */
static size_t skip_character(const char **text)
{
    int32_t code;
    const utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text, -1, &code);
    *text += length > 0 ? length : 1;
    if (length <= 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC)
        return 1;
    return (size_t)utf8proc_charwidth(code);
}

size_t fb_words_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += skip_character(&text);
    return width;
}

size_t fb_words_fitting(const char *text, size_t width)
{
    const char *end = text, *next = text;
    for (size_t used = 0; *next && (used += skip_character(&next)) <= width;)
        end = next;
    return (size_t)(end - text);
}

bool fb_arena_reserve(fb_arena *arena, void *items, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    const size_t wanted = fb_max_size(fb_max_size(count, 4), *capacity * 2);
    void *block = fb_arena_zero(arena, wanted, size), *old;
    if (!block)
        return false;
    memcpy(&old, items, sizeof old);
    if (old)
        memcpy(block, old, *capacity * size);
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

void fb_strings_add(fb_arena *arena, fb_strings *list, const char *item)
{
    if (fb_arena_reserve(arena, &list->items, &list->capacity, list->count + 1, sizeof item))
        list->items[list->count++] = item;
}

size_t fb_strings_find(const fb_strings *list, const char *item)
{
    size_t position = 0;
    while (position < list->count && strcmp(list->items[position], item) != 0)
        position++;
    return position;
}

size_t fb_strings_include(fb_arena *arena, fb_strings *list, const char *item)
{
    const size_t position = fb_strings_find(list, item);
    if (position == list->count)
        fb_strings_add(arena, list, item);
    return position;
}

const char *fb_strings_join(fb_arena *arena, const fb_strings *list, const char *separator)
{
    fb_text text = {0};
    for (size_t i = 0; i < list->count; i++)
        fb_text_printf(&text, "%s%s", i ? separator : "", list->items[i]);
    return fb_words_keep(arena, &text);
}

fb_strings fb_strings_split(fb_arena *arena, const char *text, const char *separators)
{
    fb_strings pieces = {0};
    while (*(text += strspn(text, separators))) {
        const size_t length = strcspn(text, separators);
        fb_strings_add(arena, &pieces, fb_words(arena, "%.*s", (int)length, text));
        text += length;
    }
    return pieces;
}

void fb_strings_wrap(fb_arena *arena, fb_strings *lines, const char *text, size_t width)
{
    const fb_strings words = fb_strings_split(arena, text, " ");
    fb_text line = {0};
    for (size_t i = 0; i < words.count; i++) {
        const size_t needed =
            fb_words_width(fb_text_string(&line)) + 1 + fb_words_width(words.items[i]);
        if (line.length && needed > width)
            fb_strings_add(arena, lines, fb_words_keep(arena, &line));
        fb_text_printf(&line, "%s%s", line.length ? " " : "", words.items[i]);
    }
    if (words.count)
        fb_strings_add(arena, lines, fb_words_keep(arena, &line));
}
