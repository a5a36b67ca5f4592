/* INI files as people save them. */
#include "support/support.h"

#include "core/parse/ini.h"
#include "core/text.h"

#include <string.h>

static const char clean[] = "[dataset.Iris]\ndrop_classes = a, b\nrows = 5\n";

static void check_same_as_clean(const char *bytes, size_t length)
{
    fb_ini ini;
    assert_ok(fb_ini_parse(bytes, length, "my.ini", &ini, &test_error));
    assert_int_equal(ini.section_count, 1);
    const fb_ini_section *section = &ini.sections[0];
    assert_string_equal(section->name, "dataset.Iris");
    assert_int_equal(section->entry_count, 2);
    assert_string_equal(section->entries[0].key, "drop_classes");
    assert_string_equal(section->entries[0].value, "a, b");
    assert_string_equal(section->entries[1].key, "rows");
    assert_string_equal(section->entries[1].value, "5");
    fb_ini_free(&ini);
}

static void typed_forms_read_alike(void **state)
{
    (void)state;
    const char *const forms[] = {
        clean,
        "\xef\xbb\xbf[dataset.Iris]\r\ndrop_classes=a, b\r\nrows=5",
        "[dataset.Iris]\rdrop_classes = a, b\rrows = 5\r",
        "[ DATASET.Iris ]\nDrop-Classes: a, b\nROWS\t=\t5  \n",
        "  [dataset.Iris]\n    drop_classes = a, b\n\t\trows = 5\n",
        "[dataset.\"Iris\"]\ndrop_classes = \"a, b\"\nrows = '5'\n",
        "[dataset.Iris]\ndrop_classes = “a, b”\nrows\xc2\xa0=\xc2\xa0‘5’\n",
        "# one\n[dataset.Iris] ; two\n\ndrop_classes = a, b # three\n  ; four\nrows = 5 ;five\n",
        "[dataset.Iris]\ndrop_classes = a,\nb\nrows =\n  5\n",
    };
    for (size_t i = 0; i < FB_COUNT(forms); i++)
        check_same_as_clean(forms[i], strlen(forms[i]));
}

static void utf16_reads_alike(void **state)
{
    (void)state;
    for (size_t big = 0; big < 2; big++) {
        char bytes[2 * sizeof clean] = {0};
        bytes[big] = '\xff';
        bytes[!big] = '\xfe';
        for (size_t i = 0; clean[i]; i++)
            bytes[2 + 2 * i + big] = clean[i];
        check_same_as_clean(bytes, sizeof bytes);
    }
}

static void long_lines_stay_whole(void **state)
{
    (void)state;
    fb_text text = {0};
    fb_ini ini;
    fb_text_printf(&text, "; %0500d = 1\n[dataset.%0300d]\npath = %01000d=x\n", 1, 2, 3);
    assert_ok(fb_ini_parse(text.data, text.length, "my.ini", &ini, &test_error));
    assert_int_equal(strlen(ini.sections[0].label), 300);
    assert_int_equal(ini.sections[0].entry_count, 1);
    assert_int_equal(strlen(ini.sections[0].entries[0].value), 1002);
    fb_ini_free(&ini);
    fb_text_free(&text);
}

static void faults_are_refused_with_their_line(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"a = 1\n", "my.ini:1: 'a' comes before any [section]"},
        {"[s]\na = 1\n\nA = 2\n", "my.ini:4: 'a' is already set on line 2"},
        {"[s]\n[S]\n", "my.ini:2: [s] is already on line 1"},
        {"[s]\nrounds 5\n", "my.ini:2: expected 'key = value'"},
        {"\n[s\n", "my.ini:2: write a section as [name]"},
    };
    fb_ini ini;
    for (size_t i = 0; i < FB_COUNT(cases); i++)
        assert_refused(fb_ini_parse(cases[i][0], strlen(cases[i][0]), "my.ini", &ini, &test_error),
                       cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_forms_read_alike),
        cmocka_unit_test(utf16_reads_alike),
        cmocka_unit_test(long_lines_stay_whole),
        cmocka_unit_test(faults_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
