#include "core/text.h"

#include "core/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool make_room(fb_text *text, size_t extra)
{
    if (extra >= SIZE_MAX - text->length ||
        !fb_reserve(&text->data, &text->capacity, text->length + extra + 1, 1))
        text->failed = true;
    return !text->failed;
}

void fb_text_append(fb_text *text, const void *bytes, size_t length)
{
    if (!make_room(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void fb_text_add(fb_text *text, const char *string)
{
    fb_text_append(text, string, strlen(string));
}

void fb_text_printf(fb_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        text->failed = true;
    if (text->failed || !make_room(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void fb_text_remove(fb_text *text, size_t start, size_t count)
{
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->data + start, text->data + start + count, text->length - start + 1);
}

const char *fb_text_string(const fb_text *text)
{
    return text->data ? text->data : "";
}

void fb_text_clear(fb_text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void fb_text_free(fb_text *text)
{
    free(text->data);
    *text = (fb_text){0};
}

bool fb_parse_unsigned(const char *string, uint64_t *value)
{
    uint64_t sum = 0;
    if (!*string)
        return false;
    for (; *string; string++) {
        if (*string < '0' || *string > '9' || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, *string - '0', &sum))
            return false;
    }
    *value = sum;
    return true;
}

bool fb_parse_switch(const char *string, bool *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < FB_COUNT(words); i++) {
        if (strcasecmp(string, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

enum { LONGEST_WORD = 63 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Levenshtein distance, in which swapping two neighbours is also one edit. It ignores letter case
 * and anything past LONGEST_WORD. */
static size_t count_edits(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, LONGEST_WORD), b_length = strnlen(b, LONGEST_WORD);
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= LONGEST_WORD; i++)
        edits[i][0] = edits[0][i] = i;
    for (size_t i = 0; i < a_length; i++) {
        for (size_t j = 0; j < b_length; j++) {
            size_t least = fb_min_size(edits[i][j] + !same_letter(a[i], b[j]),
                                       fb_min_size(edits[i][j + 1], edits[i + 1][j]) + 1);
            if (i > 0 && j > 0 && same_letter(a[i], b[j - 1]) && same_letter(a[i - 1], b[j]))
                least = fb_min_size(least, edits[i - 1][j - 1] + 1);
            edits[i + 1][j + 1] = least;
        }
    }
    return edits[a_length][b_length];
}

void fb_speller_offer(fb_speller *speller, const char *valid)
{
    const size_t edits = count_edits(speller->typed, valid);
    if (!speller->nearest || edits < speller->edits) {
        speller->nearest = valid;
        speller->edits = edits;
    }
}
