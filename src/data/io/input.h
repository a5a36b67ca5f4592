/* A file read once from start to end, as bytes or as lines, through a buffer that can be looked
 * into first. It holds little more than the longest line, and works on pipes. */
#ifndef FB_DATA_IO_INPUT_H
#define FB_DATA_IO_INPUT_H

#include "core/parse/unicode.h"
#include "data/io/archive.h"
#include "data/io/decompress.h"

enum { FB_LONGEST_LINE = 64 << 20 };

typedef struct {
    fb_archive *archive; /* if the stream comes out of one */
    fb_stream *stream;
    fb_text buffer;
    size_t start; /* of the bytes not yet taken */
    bool ended;
    fb_decoder decoder; /* once the input is text */
    fb_text undecoded;
    char line_end;
    size_t line; /* the number of the last line taken */
} fb_input;

/* Close it even after a failure. Messages do not name the file. */
fb_status fb_input_open(fb_input *input, const char *path, fb_error *error);
fb_status fb_input_open_member(fb_input *input, const char *archive, const char *member,
                               fb_error *error);
void fb_input_close(fb_input *input);

/* Reads UTF-8 that is already in memory, and takes it over. */
void fb_input_open_text(fb_input *input, fb_text *text);

/* Shows `size` bytes or more, or all that are left, without taking them. A zero byte follows. */
fb_status fb_input_peek(fb_input *input, size_t size, fb_span *bytes, fb_error *error);

/* Takes `size` bytes, or all that are left. They are valid until the next call. */
fb_status fb_input_take(fb_input *input, size_t size, fb_span *bytes, fb_error *error);

/* From here on the input is UTF-8, without its byte-order mark. `encoding` may be "". */
fb_status fb_input_start_text(fb_input *input, const char *encoding, fb_error *error);

/* Takes a line, with a zero byte in place of its line end. At the end, line->begin is NULL. */
fb_status fb_input_line(fb_input *input, fb_span *line, fb_error *error);

#endif
