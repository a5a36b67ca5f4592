/* The one place where a file's bytes become UTF-8 text. */
#ifndef FB_CORE_PARSE_UNICODE_H
#define FB_CORE_PARSE_UNICODE_H

#include "core/error.h"
#include "core/parse/span.h"
#include "core/text.h"

#include <iconv.h>

/* Starts as {0}. */
typedef struct {
    const char *encoding;
    bool by_default, started;
    iconv_t converter, windows; /* NULL until needed */
    fb_text pending;            /* the bytes that wait for the rest of their character or word */
} fb_decoder;

/* The default for a file that starts with `head`: "UTF-16LE", "UTF-16BE" or "UTF-8". */
const char *fb_default_encoding(fb_span head);

/* Refuses a name that iconv does not know. "" and "auto" stand for the default. */
fb_status fb_encoding_check_name(const char *encoding, fb_error *error);

/* Bytes that are invalid in a named encoding are refused. By default, a word that is not UTF-8 is
 * read as Windows-1252. Close the decoder even after a failure. */
fb_status fb_decoder_open(fb_decoder *decoder, const char *encoding, fb_span head, fb_error *error);
void fb_decoder_close(fb_decoder *decoder);

/* Appends the text of the file's next bytes, without a byte-order mark. After a failure `text` ends
 * where the fault is. */
fb_status fb_decode(fb_decoder *decoder, fb_span bytes, bool last, fb_text *text, fb_error *error);

#endif
