/* The quick number reader agrees with the C library, and what it reads is written without loss. */
#include "core/parse/number.h"
#include "fuzz.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool same_bits(float a, float b)
{
    return a == b && signbit(a) == signbit(b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    fuzz_require(text);
    float value, back;
    const char *end = fb_scan_float(text, '.', &value);
    if (end) {
        char *reference_end, written[FB_FLOAT_TEXT_SIZE];
        text[end - text] = '\0';
        fuzz_require(same_bits(value, strtof(text, &reference_end)) && reference_end == end);
        fb_format_float(value, written);
        fuzz_require(isinf(value) ||
                     (fb_scan_float(written, '.', &back) && same_bits(value, back)));
    }
    free(text);
    return 0;
}
