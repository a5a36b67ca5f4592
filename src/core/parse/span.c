#include "core/parse/span.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <strings.h>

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

fb_span fb_span_trim(fb_span span)
{
    size_t length;
    while ((length = blank_length(span.begin, span.end, false)) > 0)
        span.begin += length;
    while ((length = blank_length(span.begin, span.end, true)) > 0)
        span.end -= length;
    return span;
}

bool fb_span_is(fb_span span, const char *word)
{
    return strlen(word) == fb_span_length(span) && strncasecmp(span.begin, word, strlen(word)) == 0;
}

bool fb_span_next_token(fb_span *rest, fb_span *token)
{
    const char *at = rest->begin;
    while (at < rest->end && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    token->begin = at;
    while (at < rest->end && *at != ' ' && *at != '\t' && *at != '\r')
        at++;
    token->end = rest->begin = at;
    return token->begin < token->end;
}

bool fb_span_to_float(fb_span span, float *value)
{
    return span.begin < span.end && fb_scan_float(span.begin, '.', value) == span.end;
}
