/* Decimal text to the nearest float32 and back, whatever the locale. */
#ifndef FB_CORE_PARSE_NUMBER_H
#define FB_CORE_PARSE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the number that starts `text`, with `mark` as its decimal mark, and returns its end, or
 * NULL if there is none. A number beyond float32 gives an infinity. The words "inf" and "nan" and
 * hexadecimal are not numbers. */
const char *fb_scan_float(const char *text, char mark, float *value);

/* The whole of `text` as a finite number, with a decimal point. */
bool fb_parse_double(const char *text, double *value);

enum { FB_FLOAT_TEXT_SIZE = 32 };

/* Writes few digits that read back as the same bits, and returns their length. */
size_t fb_format_float(float value, char text[FB_FLOAT_TEXT_SIZE]);

/* The same for a double. */
void fb_format_double(double value, char text[FB_FLOAT_TEXT_SIZE]);

static inline bool fb_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* True of NaN and the infinities too. */
static inline bool fb_is_whole(float value)
{
    return !(__builtin_fabsf(value) < 0x1p23f) || (float)(int)value == value;
}

#endif
