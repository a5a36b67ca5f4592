/* Option rows: parsing, ranges, choices and formatting. */
#include "core/memory.h"
#include "core/parse/option.h"
#include "data/options.h"
#include "methods/params.h"
#include "support/support.h"

#include <string.h>

typedef struct {
    uint64_t count;
    double share, wait, height;
    int colour;
    bool fast;
    char file[8];
} record;

static const char *colour_name(size_t index)
{
    static const char *const names[] = {"red", "sea-green"};
    return index < FB_COUNT(names) ? names[index] : NULL;
}

static const fb_option table[] = {
    {"count", "", FB_INTEGER(1, UINT64_MAX), FB_FIELD(record, count), .preset = "3"},
    {"share", "", FB_PERCENT(0, 100), FB_FIELD(record, share)},
    {"wait", "", FB_DURATION(0, 1e4), FB_FIELD(record, wait)},
    {"height", "", FB_REAL(-1, 1), FB_FIELD(record, height)},
    {"colour", "", FB_CHOICE_FROM(colour_name), FB_FIELD(record, colour)},
    {"fast", "", FB_SWITCH, FB_FIELD(record, fast)},
    {"file", "", FB_PATH("FILE"), FB_FIELD(record, file)},
    {0},
};

static void values_read_back_in_one_spelling(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"count", "1e3", "1000"},
        {"count", "18446744073709551615", "18446744073709551615"},
        {"count", "9007199254740993", "9007199254740993"},
        {"share", "12.5 %", "12.5"},
        {"wait", "2 min", "120"},
        {"wait", "250ms", "0.25"},
        {"height", "-.1", "-0.1"},
        {"height", "0.30000000000000004", "0.30000000000000004"},
        {"colour", "Sea_Green", "sea-green"},
        {"fast", "TRUE", "yes"},
        {"file", "a, b.cs", "a, b.cs"},
    };
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        const fb_option *option = fb_option_find(table, cases[i][0]);
        record values = {0};
        fb_text text = {0};
        assert_ok(fb_option_set(option, &values, cases[i][1], &test_error));
        fb_option_format(option, &values, &text);
        assert_string_equal(fb_text_string(&text), cases[i][2]);
        assert_false(fb_option_same(option, &values, &(record){0}));
        fb_text_free(&text);
    }
}

static void bad_values_are_refused_and_change_nothing(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"count", "0", "from 1 to 18446744073709551615, not '0'"},
        {"count", "18446744073709551616", "whole number"},
        {"count", "1.5", "whole number"},
        {"count", "5%", "whole number"},
        {"count", "", "whole number"},
        {"share", "101", "percentage"},
        {"wait", "3 h", "time in seconds"},
        {"height", "nan", "number from -1 to 1"},
        {"colour", "sea", "must be red or sea-green"},
        {"fast", "maybe", "yes or no"},
        {"file", "12345678", "longer than 7"},
    };
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        const fb_option *option = fb_option_find(table, cases[i][0]);
        record values = {0};
        assert_refused(fb_option_set(option, &values, cases[i][1], &test_error), cases[i][2]);
        assert_true(fb_option_same(option, &values, &(record){0}));
    }
}

static void assert_sound(const fb_option *rows)
{
    static const size_t sizes[] = {
        [FB_OPTION_SWITCH] = sizeof(bool),      [FB_OPTION_CHOICE] = sizeof(int),
        [FB_OPTION_INTEGER] = sizeof(uint64_t), [FB_OPTION_REAL] = sizeof(double),
        [FB_OPTION_PERCENT] = sizeof(double),   [FB_OPTION_SECONDS] = sizeof(double)};
    for (const fb_option *option = rows; option->name; option++) {
        assert_ptr_equal(fb_option_find(rows, option->name), option);
        if (!fb_option_is_text(option))
            assert_int_equal(option->size, sizes[option->type]);
        if (option->preset)
            assert_ok(fb_option_parse(option, option->preset, &(fb_option_value){0}, &test_error));
    }
}

static void every_row_fits_its_field_and_its_preset(void **state)
{
    (void)state;
    assert_sound(fb_param_table);
    assert_sound(fb_data_settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_read_back_in_one_spelling),
        cmocka_unit_test(bad_values_are_refused_and_change_nothing),
        cmocka_unit_test(every_row_fits_its_field_and_its_preset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
