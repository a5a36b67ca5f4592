#include "report/render/escape.h"
#include "report/render/text_table.h"
#include "support/support.h"

#include <string.h>

static const char HOSTILE[] = "a_b `x` <i>&\"=1+1'";

static void expect(void (*escape)(fb_text *, const char *), const char *text, const char *expected)
{
    fb_text out = {0};
    escape(&out, text);
    assert_string_equal(fb_text_string(&out), expected);
    fb_text_free(&out);
}

static void markup_stays_text(void **state)
{
    (void)state;
    expect(fb_escape_terminal, HOSTILE, HOSTILE);
    expect(fb_escape_html, HOSTILE, "a_b `x` &lt;i&gt;&amp;&quot;=1+1&#39;");
    expect(fb_escape_markdown, HOSTILE, "a\\_b \\`x\\` &lt;i&gt;&amp;\"=1+1'");
    expect(fb_escape_latex, "\\input{x} 5% $a^b$",
           "\\textbackslash{}input\\{x\\} 5\\% \\$a\\textasciicircum{}b\\$");
    expect(fb_escape_gnuplot, "it's\\", "'it'.\"\\047\".'s'.\"\\134\".''");
}

static void only_printable_utf8_gets_through(void **state)
{
    (void)state;
    expect(fb_escape_terminal, "Ótimos × 日本 😀", "Ótimos × 日本 😀");
    expect(fb_escape_terminal, "a\nb\033[2J", "a b [2J");
    expect(fb_escape_terminal, "Latin-1 \xe9, overlong \xc0\xaf, cut \xe2\x82",
           "Latin-1 ?, overlong ?"
           "?, cut ??");
}

static void width_is_counted_in_columns(void **state)
{
    (void)state;
    assert_int_equal(fb_words_width("Ótimos"), 6);
    assert_int_equal(fb_words_width("O\u0301timos"), 6);
    assert_int_equal(fb_words_width("日本"), 4);
    assert_int_equal(fb_words_width("cut \xe2\x82\n"), 7);
    assert_int_equal(fb_words_fitting("日本", 3), strlen("日"));
    assert_int_equal(fb_words_fitting("O\u0301timos", 1), strlen("O\u0301"));
    assert_int_equal(fb_words_fitting("short", 80), 5);
}

static void file_names_are_plain_and_distinct(void **state)
{
    (void)state;
    fb_arena arena = {0};
    assert_string_equal(fb_words_file_name(&arena, "connect-4"), "connect-4");
    assert_null(strpbrk(fb_words_file_name(&arena, "../`x` '$y'"), "/` '$"));
    assert_string_not_equal(fb_words_file_name(&arena, "a b"), fb_words_file_name(&arena, "a/b"));
    fb_arena_free(&arena);
}

static size_t occurrences(const char *text, const char *piece)
{
    size_t count = 0;
    for (; (text = strstr(text, piece)); text++)
        count++;
    return count;
}

static void a_large_latex_table_is_divided_and_loses_no_cell(void **state)
{
    (void)state;
    enum { ROWS = 50, COLUMNS = 13 };
    fb_arena arena = {0};
    fb_text_table table = {&arena, "large", "Large", .key_columns = 1};
    for (size_t column = 0; column < COLUMNS; column++)
        fb_text_table_add_column(&table, "a long heading", FB_TEXT_TABLE_NUMBER);
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
        fb_text_table_add(&table, cell % COLUMNS ? "value" : "key");
    fb_text out = {0};
    fb_text_table_latex(&table, &out);
    assert_int_equal(occurrences(out.data, "\\toprule"), 2 * 3);
    assert_int_equal(occurrences(out.data, "\\label"), 1);
    assert_int_equal(occurrences(out.data, "value"), ROWS * (COLUMNS - 1));
    assert_int_equal(occurrences(out.data, "key"), ROWS * 3);
    fb_text_free(&out);
    fb_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(only_printable_utf8_gets_through),
        cmocka_unit_test(width_is_counted_in_columns),
        cmocka_unit_test(file_names_are_plain_and_distinct),
        cmocka_unit_test(a_large_latex_table_is_divided_and_loses_no_cell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
