#include "data/io/input.h"

#include "core/memory.h"

#include <string.h>

enum { BLOCK = 1 << 17, END_OF_FILE_MARK = 0x1a /* as DOS programs leave */ };

static fb_status start(fb_input *input, fb_error *error)
{
    *input = (fb_input){.line_end = '\n'};
    fb_text_add(&input->buffer, "");
    return input->buffer.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_input_open(fb_input *input, const char *path, fb_error *error)
{
    FB_TRY(start(input, error));
    return fb_stream_open(path, &input->stream, error);
}

static fb_status read_member(void *archive, void *bytes, size_t size, size_t *count,
                             fb_error *error)
{
    return fb_archive_read(archive, bytes, size, count, error);
}

fb_status fb_input_open_member(fb_input *input, const char *archive, const char *member,
                               fb_error *error)
{
    fb_archive_member found;
    FB_TRY(start(input, error));
    FB_TRY(fb_archive_open(archive, &input->archive, error));
    do {
        FB_TRY(fb_archive_next(input->archive, &found, error));
        if (!found.name)
            return FB_FAIL(error, FB_INVALID, "the archive has no %s", member);
    } while (strcmp(found.name, member) != 0);
    const fb_byte_source source = {read_member, input->archive, found.size ? found.size : SIZE_MAX};
    return fb_stream_open_source(source, &input->stream, error);
}

void fb_input_open_text(fb_input *input, fb_text *text)
{
    *input = (fb_input){.buffer = *text, .ended = true, .line_end = '\n'};
    *text = (fb_text){0};
}

void fb_input_close(fb_input *input)
{
    fb_stream_close(input->stream);
    fb_archive_close(input->archive);
    fb_text_free(&input->buffer);
    fb_text_free(&input->undecoded);
    fb_decoder_close(&input->decoder);
    *input = (fb_input){0};
}

static fb_status refuse_long_line(const fb_input *input, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "line %zu is longer than the limit of %d MiB",
                   input->line + 1, FB_LONGEST_LINE >> 20);
}

static fb_status decode(fb_input *input, fb_error *error)
{
    const fb_span bytes = {input->undecoded.data, input->undecoded.data + input->undecoded.length};
    const fb_status status = fb_decode(&input->decoder, bytes, input->ended, &input->buffer, error);
    fb_text_clear(&input->undecoded);
    if (status == FB_OK)
        return input->decoder.pending.length > FB_LONGEST_LINE ? refuse_long_line(input, error)
                                                               : FB_OK;
    size_t line = input->line + 1;
    for (size_t i = 0; i < input->buffer.length; i++)
        line += input->buffer.data[i] == input->line_end;
    fb_error_prefix(error, "line %zu", line);
    return status;
}

static fb_status read_block(fb_input *input, fb_error *error)
{
    fb_text_remove(&input->buffer, 0, input->start);
    input->start = 0;
    fb_text *target = input->decoder.encoding ? &input->undecoded : &input->buffer;
    if (!fb_reserve(&target->data, &target->capacity, target->length + BLOCK + 1, 1))
        return FB_OUT_OF_MEMORY(error);
    size_t count;
    FB_TRY(fb_stream_read(input->stream, target->data + target->length, BLOCK, &count, error));
    target->length += count;
    target->data[target->length] = '\0';
    input->ended = count < BLOCK;
    return input->decoder.encoding ? decode(input, error) : FB_OK;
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

fb_status fb_input_start_text(fb_input *input, const char *encoding, fb_error *error)
{
    fb_span head;
    FB_TRY(fb_input_peek(input, BLOCK, &head, error));
    FB_TRY(fb_decoder_open(&input->decoder, encoding, head, error));
    fb_text_append(&input->undecoded, head.begin, fb_span_length(head));
    if (input->undecoded.failed)
        return FB_OUT_OF_MEMORY(error);
    fb_text_clear(&input->buffer);
    input->start = 0;
    FB_TRY(decode(input, error));
    FB_TRY(fb_input_peek(input, 1, &head, error));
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
            return refuse_long_line(input, error);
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
