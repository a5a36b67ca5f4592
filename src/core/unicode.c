#include "core/unicode.h"

#include "core/memory.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd };

fb_charset fb_charset_detect(const void *bytes, size_t length, size_t *mark)
{
    const unsigned char *b = bytes;
    *mark = 2;
    if (length >= 2 && b[0] == 0xff && b[1] == 0xfe)
        return FB_UTF16_LITTLE;
    if (length >= 2 && b[0] == 0xfe && b[1] == 0xff)
        return FB_UTF16_BIG;
    *mark = length >= 3 && memcmp(b, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

    const size_t units = fb_min_size(length / 2, 64);
    size_t little = 0, big = 0;
    for (size_t i = 0; i < units; i++) {
        const unsigned char first = b[2 * i], second = b[2 * i + 1];
        if (first < '\t' && second < '\t')
            return FB_UTF8;
        little += second == 0;
        big += first == 0;
    }
    if (units >= 2 && 4 * little > 3 * units)
        return FB_UTF16_LITTLE;
    return units >= 2 && 4 * big > 3 * units ? FB_UTF16_BIG : FB_UTF8;
}

static void append_character(fb_text *text, uint32_t code)
{
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    const size_t tail = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4];
    for (size_t i = tail; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (unsigned char)(lead[tail] | code);
    fb_text_append(text, bytes, tail + 1);
}

static uint32_t read_unit(const unsigned char *b, fb_charset charset)
{
    return charset == FB_UTF16_BIG ? (uint32_t)b[0] << 8 | b[1] : (uint32_t)b[1] << 8 | b[0];
}

size_t fb_text_append_utf16(fb_text *text, const void *bytes, size_t length, fb_charset charset)
{
    const unsigned char *b = bytes;
    size_t used = 0;
    for (; used + 2 <= length; used += 2) {
        uint32_t code = read_unit(b + used, charset);
        if (code >= 0xd800 && code < 0xdc00) {
            if (used + 4 > length)
                break;
            const uint32_t low = read_unit(b + used + 2, charset);
            if (low >= 0xdc00 && low < 0xe000) {
                code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
                used += 2;
            }
        }
        append_character(text, code >= 0xd800 && code < 0xe000 ? REPLACEMENT : code);
    }
    return used;
}

static bool is_utf8(const unsigned char *b, size_t length)
{
    for (size_t i = 0; i < length;) {
        const unsigned char lead = b[i++];
        if (lead < 0x80)
            continue;
        if (lead < 0xc2 || lead > 0xf4)
            return false;
        for (int tail = 1 + (lead >= 0xe0) + (lead >= 0xf0); tail > 0; tail--) {
            if (i == length || (b[i++] & 0xc0) != 0x80)
                return false;
        }
    }
    return true;
}

void fb_text_append_legacy(fb_text *text, const void *bytes, size_t length)
{
    /* Where Windows-1252 differs from Latin-1: bytes 0x80 to 0x9f. */
    static const uint16_t windows[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    const unsigned char *b = bytes;
    if (is_utf8(b, length)) {
        fb_text_append(text, bytes, length);
        return;
    }
    for (size_t i = 0; i < length; i++)
        append_character(text, b[i] >= 0x80 && b[i] < 0xa0 ? windows[b[i] - 0x80] : b[i]);
}

static void unify_line_ends(fb_text *text, size_t start)
{
    size_t kept = start;
    for (size_t i = start; i < text->length; i++) {
        if (text->data[i] != '\r')
            text->data[kept++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[kept++] = '\n';
    }
    text->length = kept;
    text->data[kept] = '\0';
}

fb_status fb_text_decode(const void *bytes, size_t length, fb_text *text, fb_error *error)
{
    const size_t start = text->length;
    size_t mark;
    const fb_charset charset = fb_charset_detect(bytes, length, &mark);
    const char *body = (const char *)bytes + mark;
    fb_text_add(text, "");
    if (charset == FB_UTF8)
        fb_text_append_legacy(text, body, length - mark);
    else if (fb_text_append_utf16(text, body, length - mark, charset) != length - mark)
        return FB_FAIL(error, FB_INVALID, "the UTF-16 text ends in the middle of a character");
    if (text->failed)
        return FB_OUT_OF_MEMORY(error);
    if (memchr(text->data + start, 0, text->length - start))
        return FB_FAIL(error, FB_INVALID, "this is not a text file; save it as UTF-8 text");
    unify_line_ends(text, start);
    return FB_OK;
}

/* The length of the blank that starts (or ends) the span, or 0. */
static size_t blank_length(const char *begin, const char *end, bool at_end)
{
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\x8b", "\xe2\x80\xaf", "\xef\xbb\xbf"};
    if (begin == end)
        return 0;
    const unsigned char edge = (unsigned char)(at_end ? end[-1] : *begin);
    if (edge < 0x80)
        return edge == ' ' || (edge >= '\t' && edge <= '\r');
    for (size_t i = 0; i < FB_COUNT(wide); i++) {
        const size_t length = strlen(wide[i]);
        if ((size_t)(end - begin) >= length &&
            memcmp(at_end ? end - length : begin, wide[i], length) == 0)
            return length;
    }
    return 0;
}

void fb_trim(const char **begin, const char **end)
{
    size_t length;
    while ((length = blank_length(*begin, *end, false)) > 0)
        *begin += length;
    while ((length = blank_length(*begin, *end, true)) > 0)
        *end -= length;
}
