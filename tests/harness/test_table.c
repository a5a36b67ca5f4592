/* Result tables, and the comparison of a trial's rows. */
#include "core/random.h"
#include "harness/run/agreement.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static fb_status parse(fb_table *table, const char *text)
{
    return fb_table_parse(table, text, strlen(text), "t.csv", &test_error);
}

static void any_text_survives_a_round_trip(void **state)
{
    (void)state;
    static const char letters[] = "ab1,\"'=+-@ ;`";
    fb_random random = {1};
    for (int trial = 0; trial < 5000; trial++) {
        char word[8] = "";
        for (size_t i = fb_random_below(&random, sizeof word); i-- > 0;)
            word[i] = letters[fb_random_below(&random, sizeof letters - 1)];
        fb_text text = {0};
        fb_text_add(&text, "a,b\n");
        fb_csv_field(&text, word);
        fb_text_add(&text, ",end\n");
        fb_table table;
        assert_ok(parse(&table, fb_text_string(&text)));
        assert_int_equal(table.rows, 1);
        assert_string_equal(fb_table_text(&table, 0, "a"), word);
        fb_table_free(&table);
        fb_text_free(&text);
    }
}

static void formulas_are_guarded_and_numbers_are_not(void **state)
{
    (void)state;
    fb_text text = {0};
    fb_csv_field(&text, "=1+1");
    fb_csv_field(&text, " -2.5");
    assert_string_equal(fb_text_string(&text), "'=1+1 -2.5");
    fb_text_free(&text);
}

static void a_torn_last_line_is_left_out(void **state)
{
    (void)state;
    static const char *const texts[] = {"a,b\n1,2\n3,4", "a,b\n1,2\n3\n", "a,b\n1,2\n3,\"x\n",
                                        "\357\273\277a,b\r\n1,2\r\n\r\n"};
    for (size_t i = 0; i < FB_COUNT(texts); i++) {
        fb_table table;
        assert_ok(parse(&table, texts[i]));
        assert_int_equal(table.rows, 1);
        assert_near(fb_table_number(&table, 0, "a") + fb_table_number(&table, 0, "b"), 3, 0);
        assert_true(isnan(fb_table_number(&table, 0, "absent")));
        fb_table_free(&table);
    }
}

static void damage_elsewhere_is_refused(void **state)
{
    (void)state;
    fb_table table;
    assert_refused(parse(&table, "a,b\n1\n3,4\n"), "t.csv:2: 1 fields");
    assert_refused(parse(&table, "a,b\n\"1\"x,2\n3,4\n"), "t.csv:2: broken quotes");
    assert_refused(parse(&table, ""), "no header");
}

/* Judges rows of "trial_key,status,reason,checks", and compares the initials of their statuses. */
static void assert_judged(const char *rows, const char *expected)
{
    fb_text text = {0};
    fb_text_printf(&text, "trial_key,status,reason,checks\n%s", rows);
    fb_table table;
    bool changed = false;
    char initials[8] = "";
    assert_ok(parse(&table, fb_text_string(&text)));
    fb_trials trials = {0};
    assert_ok(fb_judge_trial(&trials, &table, 0, &changed, &test_error));
    fb_trials_free(&trials);
    for (size_t row = 0; row < table.rows; row++)
        initials[row] = *fb_table_text(&table, row, "status");
    assert_string_equal(initials, expected);
    fb_table_free(&table);
    fb_text_free(&text);
}

static void disagreements_are_settled(void **state)
{
    (void)state;
    assert_judged("t,ok,,f=1 p=2\nt,ok,,f=1\nt,ok,,n=3\nu,ok,,f=9\n", "oooo");
    assert_judged("t,ok,,f=1\nt,ok,,f=2\n", "ww");
    assert_judged("t,ok,,f=1\nt,ok,,f=1\nt,ok,,reference f=2\n", "wwo");
    assert_judged("t,wrong,disagrees with b,f=1\nt,wrong,disagrees with a,f=2\nt,ok,,f=1\n", "owo");
    assert_judged("t,ok,,f=1\nt,wrong,not minimal,reference f=2\n", "ow");
    assert_judged("t,ok,,reference c~1000\nt,ok,,c~1000.01\nt,ok,,c~1001\n", "oow");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_survives_a_round_trip),
        cmocka_unit_test(formulas_are_guarded_and_numbers_are_not),
        cmocka_unit_test(a_torn_last_line_is_left_out),
        cmocka_unit_test(damage_elsewhere_is_refused),
        cmocka_unit_test(disagreements_are_settled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
