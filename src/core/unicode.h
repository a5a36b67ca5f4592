/* Text as editors and spreadsheets save it, turned into UTF-8. */
#ifndef FB_CORE_UNICODE_H
#define FB_CORE_UNICODE_H

#include "core/error.h"
#include "core/text.h"

typedef enum { FB_UTF8, FB_UTF16_LITTLE, FB_UTF16_BIG } fb_charset;

/* Judges by a byte-order mark, whose length goes to `mark`, or else by where the zero bytes are. */
fb_charset fb_charset_detect(const void *bytes, size_t length, size_t *mark);

/* Appends UTF-16 to `text` as UTF-8, and returns the bytes used: all but an unfinished character.
 * A surrogate without its partner becomes U+FFFD. */
size_t fb_text_append_utf16(fb_text *text, const void *bytes, size_t length, fb_charset charset);

/* Appends valid UTF-8 as it is, and anything else as Windows-1252. */
void fb_text_append_legacy(fb_text *text, const void *bytes, size_t length);

/* Appends a whole file as UTF-8 with '\n' line ends and no byte-order mark. Bytes that are not
 * text are FB_INVALID. */
fb_status fb_text_decode(const void *bytes, size_t length, fb_text *text, fb_error *error);

/* Moves both ends of [*begin, *end) past blanks, no-break spaces and zero-width spaces. */
void fb_trim(const char **begin, const char **end);

#endif
