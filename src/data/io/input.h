/* A file read once from start to end, as bytes or as lines, through a buffer that can be looked
 * into first. It holds little more than the longest line, and works on pipes. */
#ifndef FB_DATA_IO_INPUT_H
#define FB_DATA_IO_INPUT_H

#include "core/unicode.h"
#include "data/io/decompress.h"

enum { FB_LONGEST_LINE = 64 << 20 };

typedef struct {
    const char *begin, *end;
} fb_span;

static inline size_t fb_span_length(fb_span span)
{
    return (size_t)(span.end - span.begin);
}

/* For quoting a span in a message, with "%.*s". */
#define FB_SPAN_SHOWN(span)                                                                        \
    (fb_span_length(span) < 60 ? (int)fb_span_length(span) : 60), (span).begin

/* Whether the span is `word`, in any letter case. */
bool fb_span_is(fb_span span, const char *word);

/* Takes the next blank-separated token off the front of `rest`. False if there is none. */
bool fb_span_next_token(fb_span *rest, fb_span *token);

/* Whether the whole span is a number with a decimal point. */
bool fb_span_to_float(fb_span span, float *value);

typedef struct {
    fb_stream *stream;
    fb_text buffer;
    size_t start; /* of the bytes not yet taken */
    bool ended;
    fb_charset charset;
    fb_text undecoded; /* UTF-16 */
    char line_end;
    size_t line; /* the number of the last line taken */
} fb_input;

/* Close it even after a failure. Messages do not name the file. */
fb_status fb_input_open(fb_input *input, const char *path, fb_error *error);
void fb_input_close(fb_input *input);

/* Shows `size` bytes or more, or all that are left, without taking them. A zero byte follows. */
fb_status fb_input_peek(fb_input *input, size_t size, fb_span *bytes, fb_error *error);

/* Takes `size` bytes, or all that are left. They are valid until the next call. */
fb_status fb_input_take(fb_input *input, size_t size, fb_span *bytes, fb_error *error);

/* From here on the input is UTF-8, without its byte-order mark. */
fb_status fb_input_start_text(fb_input *input, fb_error *error);

/* Takes a line, with a zero byte in place of its line end. At the end, line->begin is NULL. */
fb_status fb_input_line(fb_input *input, fb_span *line, fb_error *error);

#endif
