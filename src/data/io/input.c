#include "data/io/input.h"

#include "core/memory.h"
#include "core/number.h"

#include <string.h>
#include <strings.h>

enum { BLOCK = 1 << 17, END_OF_FILE_MARK = 0x1a /* as DOS programs leave */ };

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

fb_status fb_input_open(fb_input *input, const char *path, fb_error *error)
{
    *input = (fb_input){.line_end = '\n'};
    fb_text_add(&input->buffer, "");
    if (input->buffer.failed)
        return FB_OUT_OF_MEMORY(error);
    return fb_stream_open(path, &input->stream, error);
}

void fb_input_close(fb_input *input)
{
    fb_stream_close(input->stream);
    fb_text_free(&input->buffer);
    fb_text_free(&input->undecoded);
    *input = (fb_input){0};
}

static void drop_front(fb_text *text, size_t count)
{
    if (count == 0)
        return;
    text->length -= count;
    memmove(text->data, text->data + count, text->length + 1);
}

static fb_status decode(fb_input *input, fb_error *error)
{
    fb_text *raw = &input->undecoded;
    drop_front(raw, fb_text_append_utf16(&input->buffer, raw->data, raw->length, input->charset));
    if (input->buffer.failed || raw->failed)
        return FB_OUT_OF_MEMORY(error);
    if (input->ended && raw->length > 0)
        return FB_FAIL(error, FB_INVALID, "the UTF-16 text is truncated within a character");
    return FB_OK;
}

static fb_status read_block(fb_input *input, fb_error *error)
{
    drop_front(&input->buffer, input->start);
    input->start = 0;
    fb_text *target = input->charset == FB_UTF8 ? &input->buffer : &input->undecoded;
    if (!fb_reserve(&target->data, &target->capacity, target->length + BLOCK + 1, 1))
        return FB_OUT_OF_MEMORY(error);
    size_t count;
    FB_TRY(fb_stream_read(input->stream, target->data + target->length, BLOCK, &count, error));
    target->length += count;
    target->data[target->length] = '\0';
    input->ended = count < BLOCK;
    return input->charset == FB_UTF8 ? FB_OK : decode(input, error);
}

fb_status fb_input_peek(fb_input *input, size_t size, fb_span *bytes, fb_error *error)
{
    while (!input->ended && input->buffer.length - input->start < size)
        FB_TRY(read_block(input, error));
    *bytes =
        (fb_span){input->buffer.data + input->start, input->buffer.data + input->buffer.length};
    return FB_OK;
}

fb_status fb_input_take(fb_input *input, size_t size, fb_span *bytes, fb_error *error)
{
    FB_TRY(fb_input_peek(input, size, bytes, error));
    bytes->end = bytes->begin + fb_min_size(size, fb_span_length(*bytes));
    input->start += fb_span_length(*bytes);
    return FB_OK;
}

fb_status fb_input_start_text(fb_input *input, fb_error *error)
{
    fb_span head;
    size_t mark;
    FB_TRY(fb_input_peek(input, BLOCK, &head, error));
    input->charset = fb_charset_detect(head.begin, fb_span_length(head), &mark);
    input->start += mark;
    if (input->charset != FB_UTF8) {
        fb_text_append(&input->undecoded, head.begin + mark, fb_span_length(head) - mark);
        fb_text_clear(&input->buffer);
        input->start = 0;
        FB_TRY(decode(input, error));
    }
    FB_TRY(fb_input_peek(input, 0, &head, error));
    if (!memchr(head.begin, '\n', fb_span_length(head)) &&
        memchr(head.begin, '\r', fb_span_length(head)))
        input->line_end = '\r';
    return FB_OK;
}

/* Buffers a whole line, and gives its length without the line end. */
static fb_status measure_line(fb_input *input, size_t *length, fb_error *error)
{
    for (size_t searched = 0;;) {
        const char *begin = input->buffer.data + input->start;
        const size_t held = input->buffer.length - input->start;
        const char *end = memchr(begin + searched, input->line_end, held - searched);
        if (end || input->ended) {
            *length = end ? (size_t)(end - begin) : held;
            return FB_OK;
        }
        if (held > FB_LONGEST_LINE)
            return FB_FAIL(error, FB_INVALID, "line %zu is longer than the limit of %d MiB",
                           input->line + 1, FB_LONGEST_LINE >> 20);
        searched = held;
        FB_TRY(read_block(input, error));
    }
}

fb_status fb_input_line(fb_input *input, fb_span *line, fb_error *error)
{
    size_t length;
    *line = (fb_span){0};
    FB_TRY(measure_line(input, &length, error));
    if (input->start == input->buffer.length)
        return FB_OK;
    char *begin = input->buffer.data + input->start;
    input->start = fb_min_size(input->start + length + 1, input->buffer.length);
    input->line++;
    while (length > 0 && (begin[length - 1] == '\r' || begin[length - 1] == END_OF_FILE_MARK))
        length--;
    begin[length] = '\0';
    *line = (fb_span){begin, begin + length};
    return FB_OK;
}
