/* A stretch of text that belongs to somebody else. */
#ifndef FB_CORE_PARSE_SPAN_H
#define FB_CORE_PARSE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *begin, *end;
} fb_span;

static inline fb_span fb_span_of(const char *string)
{
    return (fb_span){string, string + strlen(string)};
}

static inline size_t fb_span_length(fb_span span)
{
    return (size_t)(span.end - span.begin);
}

static inline bool fb_span_starts_with(fb_span span, const char *prefix)
{
    const size_t length = strlen(prefix);
    return fb_span_length(span) >= length && memcmp(span.begin, prefix, length) == 0;
}

/* For quoting a span in a message, with "%.*s". */
#define FB_SPAN_SHOWN(span)                                                                        \
    (fb_span_length(span) < 60 ? (int)fb_span_length(span) : 60), (span).begin

/* Whether the span is `word`, in any letter case. */
bool fb_span_is(fb_span span, const char *word);

/* Without the blanks, no-break spaces and zero-width spaces at its ends. */
fb_span fb_span_trim(fb_span span);

/* Takes the next blank-separated token off the front of `rest`. False if there is none. */
bool fb_span_next_token(fb_span *rest, fb_span *token);

/* Whether the whole span is a number with a decimal point. */
bool fb_span_to_float(fb_span span, float *value);

#endif
