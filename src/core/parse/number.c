#include "core/parse/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 19, LEAST_POWER = -64, MOST_POWER = 38 };

static const double powers_of_ten[MOST_POWER - LEAST_POWER + 1] = {
    1e-64, 1e-63, 1e-62, 1e-61, 1e-60, 1e-59, 1e-58, 1e-57, 1e-56, 1e-55, 1e-54, 1e-53, 1e-52,
    1e-51, 1e-50, 1e-49, 1e-48, 1e-47, 1e-46, 1e-45, 1e-44, 1e-43, 1e-42, 1e-41, 1e-40, 1e-39,
    1e-38, 1e-37, 1e-36, 1e-35, 1e-34, 1e-33, 1e-32, 1e-31, 1e-30, 1e-29, 1e-28, 1e-27, 1e-26,
    1e-25, 1e-24, 1e-23, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14, 1e-13,
    1e-12, 1e-11, 1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,  1e-1,  1e0,
    1e1,   1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,  1e11,  1e12,  1e13,
    1e14,  1e15,  1e16,  1e17,  1e18,  1e19,  1e20,  1e21,  1e22,  1e23,  1e24,  1e25,  1e26,
    1e27,  1e28,  1e29,  1e30,  1e31,  1e32,  1e33,  1e34,  1e35,  1e36,  1e37,  1e38};

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t get_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return c_locale;
}

/* The C library's answer: always right, and ten times slower. */
static bool convert_exactly(const char *begin, const char *end, char mark, float *value)
{
    char *copy = strndup(begin, (size_t)(end - begin));
    if (!copy)
        return false;
    char *found = strchr(copy, mark);
    if (found)
        *found = '.';
    *value = strtof_l(copy, NULL, get_c_locale());
    free(copy);
    return true;
}

/* digits * 10^power in double is within 4 ulps of the true value: three roundings, and the digits
 * past the 19th. So it rounds to the right float32, unless it lies that near to a point halfway
 * between two, where the 29 bits that float32 drops are 1000...0. */
static bool convert_quickly(uint64_t digits, int64_t power, float *value)
{
    if (digits == 0) {
        *value = 0;
        return true;
    }
    if (power < LEAST_POWER || power > MOST_POWER)
        return false;
    const double product = (double)digits * powers_of_ten[power - LEAST_POWER];
    uint64_t bits;
    memcpy(&bits, &product, sizeof bits);
    const uint64_t halfway = 1U << 28, dropped = bits & (2 * halfway - 1);
    if (dropped + 8 - halfway <= 16 || product < FLT_MIN || product > FLT_MAX)
        return false;
    *value = (float)product;
    return true;
}

/* For a number with more digits than 64 bits hold: its leading digits, and how many follow. */
static uint64_t leading_digits(const char *at, const char *end, int64_t *left_out)
{
    uint64_t digits = 0;
    for (int count = 0; at < end; at++) {
        if (!fb_is_digit(*at))
            continue;
        if (count < MOST_DIGITS) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            count += digits != 0;
        } else {
            ++*left_out;
        }
    }
    return digits;
}

static const char *scan_digits(const char *at, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; fb_is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

static const char *scan_exponent(const char *at, int64_t *power)
{
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!fb_is_digit(*digit))
        return at;
    int64_t exponent = 0;
    for (; fb_is_digit(*digit); digit++) {
        if (exponent < INT32_MAX)
            exponent = exponent * 10 + (*digit - '0');
    }
    *power += at[1] == '-' ? -exponent : exponent;
    return digit;
}

const char *fb_scan_float(const char *text, char mark, float *value)
{
    const uint32_t negative = *text == '-';
    const char *begin = text + (negative | (*text == '+'));
    uint64_t digits = 0;
    int64_t power = 0;
    const char *at = scan_digits(begin, &digits);
    ptrdiff_t count = at - begin;
    if (*at == mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        power = fraction - at;
        count += at - fraction;
    }
    if (count == 0)
        return NULL;
    if (count > MOST_DIGITS)
        digits = leading_digits(begin, at, &power);
    if (*at == 'e' || *at == 'E')
        at = scan_exponent(at, &power);

    float size;
    if (power == 0 && digits <= INT32_MAX)
        size = (float)(int32_t)digits;
    else if (!convert_quickly(digits, power, &size) && !convert_exactly(begin, at, mark, &size))
        return NULL;
    /* Signs come at random, so a branch on them would often be mispredicted. */
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits |= negative << 31;
    memcpy(value, &bits, sizeof bits);
    return at;
}

bool fb_parse_double(const char *text, double *value)
{
    float rounded;
    const char *end = fb_scan_float(text, '.', &rounded);
    if (!end || *end)
        return false;
    *value = strtod_l(text, NULL, get_c_locale());
    return isfinite(*value);
}

void fb_format_double(double value, char text[FB_FLOAT_TEXT_SIZE])
{
    const locale_t before = uselocale(get_c_locale());
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, FB_FLOAT_TEXT_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    uselocale(before);
}

static size_t format_whole(float value, char *text)
{
    char reversed[FB_FLOAT_TEXT_SIZE];
    size_t count = 0, length = 0;
    for (uint32_t rest = (uint32_t)fabsf(value); rest > 0 || count == 0; rest /= 10)
        reversed[count++] = (char)('0' + rest % 10);
    if (signbit(value))
        text[length++] = '-';
    while (count > 0)
        text[length++] = reversed[--count];
    text[length] = '\0';
    return length;
}

size_t fb_format_float(float value, char text[FB_FLOAT_TEXT_SIZE])
{
    if (fb_is_whole(value) && fabsf(value) < 1e9f)
        return format_whole(value, text);
    const locale_t previous = uselocale(get_c_locale());
    int length = 0;
    for (int digits = FLT_DIG + 1; digits <= FLT_DECIMAL_DIG; digits++) {
        length = snprintf(text, FB_FLOAT_TEXT_SIZE, "%.*g", digits, (double)value);
        float back;
        if (fb_scan_float(text, '.', &back) && back == value)
            break;
    }
    uselocale(previous);
    return (size_t)length;
}
