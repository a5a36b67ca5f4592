#include "support/support.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "core/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float random_finite(fb_random *random)
{
    for (;;) {
        const uint32_t bits = (uint32_t)fb_random_next(random);
        float value;
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value))
            return value;
    }
}

static void check_against_strtof(const char *text)
{
    float value = NAN;
    const char *end = fb_scan_float(text, '.', &value);
    if (!end || *end || bits_of(value) != bits_of(strtof(text, NULL)))
        fail_msg("%s was read as %a", text, (double)value);
}

static void edge_cases_round_as_the_c_library_does(void **state)
{
    (void)state;
    const char *const texts[] = {
        "-0",       "+.5",           "5.",
        "16777217", "2147483648",    "18446744073709551616",
        "1e-45",    "7e-46",         "1.17549435e-38",
        "1E39",     "3.4028235e+38", "0e99999999999999999999",
        "1e-99999", "3.4028236e38",  "0.000000000000000000000000123456789"};
    for (size_t i = 0; i < FB_COUNT(texts); i++)
        check_against_strtof(texts[i]);
}

/* Rounding to double first goes wrong just beside the point halfway between two floats. */
static void numbers_near_a_tie_round_as_the_c_library_does(void **state)
{
    (void)state;
    fb_random random = {1};
    for (int i = 0; i < 50000; i++) {
        const float value = random_finite(&random);
        const double halfway = ((double)value + nextafterf(value, 0)) / 2;
        char text[64];
        snprintf(text, sizeof text, "%.*g", 1 + i % 30, halfway);
        check_against_strtof(text);
    }
}

static void written_numbers_read_back_with_the_same_bits(void **state)
{
    (void)state;
    fb_random random = {2};
    for (int i = 0; i < 50000; i++) {
        const float value = i ? random_finite(&random) : -0.0f;
        char text[FB_FLOAT_TEXT_SIZE];
        const size_t length = fb_format_float(value, text);
        assert_int_equal(length, strlen(text));
        assert_int_equal(bits_of(strtof(text, NULL)), bits_of(value));
    }
}

static void the_decimal_mark_is_the_callers(void **state)
{
    (void)state;
    float value;
    assert_string_equal(fb_scan_float("1,5;2", ',', &value), ";2");
    assert_near(value, 1.5, 0);
    assert_string_equal(fb_scan_float("1,5", '.', &value), ",5");
    assert_near(value, 1, 0);
}

static void words_are_not_numbers(void **state)
{
    (void)state;
    const char *const texts[] = {"", "-", ".", "e5", "inf", "nan", "0x10", "1e", "1e400", "1 "};
    double value;
    for (size_t i = 0; i < FB_COUNT(texts); i++)
        assert_false(fb_parse_double(texts[i], &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edge_cases_round_as_the_c_library_does),
        cmocka_unit_test(numbers_near_a_tie_round_as_the_c_library_does),
        cmocka_unit_test(written_numbers_read_back_with_the_same_bits),
        cmocka_unit_test(the_decimal_mark_is_the_callers),
        cmocka_unit_test(words_are_not_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
