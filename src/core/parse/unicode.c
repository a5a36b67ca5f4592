#include "core/parse/unicode.h"

#include "core/memory.h"

#include <errno.h>
#include <strings.h>

const char *fb_default_encoding(fb_span head)
{
    if (fb_span_starts_with(head, "\xff\xfe") || fb_span_starts_with(head, "\xfe\xff"))
        return *head.begin == '\xff' ? "UTF-16LE" : "UTF-16BE";
    /* Without its mark, UTF-16 shows by a zero in every other byte. */
    const unsigned char *b = (const unsigned char *)head.begin;
    const size_t units = fb_min_size(fb_span_length(head) / 2, 64);
    size_t little = 0, big = 0;
    for (size_t i = 0; i < units; i++, b += 2) {
        if (b[0] < '\t' && b[1] < '\t')
            return "UTF-8";
        little += b[1] == 0;
        big += b[0] == 0;
    }
    if (units < 2 || 4 * fb_max_size(little, big) <= 3 * units)
        return "UTF-8";
    return little > big ? "UTF-16LE" : "UTF-16BE";
}

static fb_status open_converter(iconv_t *converter, const char *encoding, fb_error *error)
{
    if (*converter)
        return FB_OK;
    iconv_t opened = iconv_open("UTF-8", encoding);
    if ((intptr_t)opened == -1)
        return FB_FAIL(
            error, FB_INVALID,
            "the encoding '%s' is unknown here; iconv -l lists the names, such as UTF-8, "
            "LATIN1, CP1251 or SHIFT_JIS",
            encoding);
    *converter = opened;
    return FB_OK;
}

fb_status fb_decoder_open(fb_decoder *decoder, const char *encoding, fb_span head, fb_error *error)
{
    const bool by_default = !*encoding || strcasecmp(encoding, "auto") == 0;
    *decoder = (fb_decoder){.encoding = by_default ? fb_default_encoding(head) : encoding,
                            .by_default = by_default};
    return open_converter(&decoder->converter, decoder->encoding, error);
}

void fb_decoder_close(fb_decoder *decoder)
{
    if (decoder->converter)
        iconv_close(decoder->converter);
    if (decoder->windows)
        iconv_close(decoder->windows);
    fb_text_free(&decoder->pending);
    *decoder = (fb_decoder){0};
}

fb_status fb_encoding_check_name(const char *encoding, fb_error *error)
{
    fb_decoder decoder;
    const fb_status status = fb_decoder_open(&decoder, encoding, fb_span_of(""), error);
    fb_decoder_close(&decoder);
    return status;
}

/* Takes from `bytes` all that converts, and returns 0 or iconv's errno. If `skip` is not 0, so many
 * bytes become U+FFFD wherever they are invalid. */
static int convert(iconv_t converter, fb_span *bytes, size_t skip, fb_text *text)
{
    while (bytes->begin < bytes->end) {
        char block[1 << 14], *out = block, *in = (char *)bytes->begin;
        size_t left = fb_span_length(*bytes), room = sizeof block;
        const int fault = iconv(converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        fb_text_append(text, block, sizeof block - room);
        bytes->begin = in;
        if (fault == EILSEQ && skip) {
            fb_text_add(text, "\xef\xbf\xbd");
            bytes->begin += fb_min_size(skip, left);
        } else if (fault && fault != E2BIG) {
            return fault;
        }
    }
    return 0;
}

static bool ends_word(char c)
{
    return c == ',' || c == ';' || c == '|' || c == '\t' || c == '\n' || c == '\r';
}

static bool is_ascii(fb_span bytes)
{
    unsigned char all = 0;
    for (const char *at = bytes.begin; at < bytes.end; at++)
        all |= (unsigned char)*at;
    return all < 0x80;
}

/* Word by word, so that a label reads the same whatever else the file holds. */
static fb_status convert_utf8_or_windows(fb_decoder *decoder, fb_span *bytes, fb_text *text,
                                         fb_error *error)
{
    if (is_ascii(*bytes)) {
        fb_text_append(text, bytes->begin, fb_span_length(*bytes));
        bytes->begin = bytes->end;
    }
    for (const char *start = bytes->begin;
         convert(decoder->converter, bytes, 0, text) != 0 && !text->failed; start = bytes->begin) {
        fb_span word = {bytes->begin, bytes->begin};
        for (; word.begin > start && !ends_word(word.begin[-1]); word.begin--)
            text->length--;
        while (word.end < bytes->end && !ends_word(*word.end))
            word.end++;
        FB_TRY(open_converter(&decoder->windows, "CP1252", error));
        convert(decoder->windows, &word, 1, text);
        bytes->begin = word.end;
    }
    return FB_OK;
}

/* The last `fresh` bytes are new. */
static fb_status convert_pending(fb_decoder *decoder, fb_span *bytes, size_t fresh, bool last,
                                 fb_text *text, fb_error *error)
{
    if (decoder->by_default && strcmp(decoder->encoding, "UTF-8") == 0) {
        for (; !last && fresh > 0 && !ends_word(bytes->end[-1]); fresh--)
            bytes->end--;
        return last || fresh > 0 ? convert_utf8_or_windows(decoder, bytes, text, error) : FB_OK;
    }
    const int fault = convert(decoder->converter, bytes, decoder->by_default ? 2 : 0, text);
    if (fault == EILSEQ)
        return FB_FAIL(error, FB_INVALID,
                       "the text is not valid %s; set encoding to the one that it was saved in",
                       decoder->encoding);
    if (fault && last)
        return FB_FAIL(error, FB_INVALID, "the %s text is truncated within a character",
                       decoder->encoding);
    return FB_OK;
}

fb_status fb_decode(fb_decoder *decoder, fb_span bytes, bool last, fb_text *text, fb_error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    fb_text *pending = &decoder->pending;
    fb_text_append(pending, bytes.begin, fb_span_length(bytes));
    const size_t start = text->length;
    const char *held = fb_text_string(pending);
    fb_span rest = {held, held + pending->length};
    if (!decoder->started && decoder->by_default && fb_span_starts_with(rest, mark))
        rest.begin += strlen(mark); /* or it would share a word with Windows-1252 text */
    FB_TRY(convert_pending(decoder, &rest, fb_min_size(fb_span_length(bytes), fb_span_length(rest)),
                           last, text, error));
    if (pending->failed || text->failed)
        return FB_OUT_OF_MEMORY(error);
    fb_text_remove(pending, 0, (size_t)(rest.begin - held));
    if (!decoder->started && text->length > start) {
        decoder->started = true;
        if (strncmp(text->data + start, mark, strlen(mark)) == 0)
            fb_text_remove(text, start, strlen(mark));
    }
    return FB_OK;
}
