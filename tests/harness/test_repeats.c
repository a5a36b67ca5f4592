/* When the timed runs of a cell end, on made-up times. */
#include "harness/workers/repeats.h"
#include "studies/classify/columns.h"
#include "support/support.h"

#include <math.h>

static fb_measurement result;

/* Training takes `first` and `second` seconds in turn. */
static void run(fb_timing timing, double first, double second)
{
    static fb_repeats repeats;
    const fb_study *study;
    assert_ok(fb_study_find("splits", &study, &test_error));
    fb_repeats_begin(&repeats, study, &timing);
    result = (fb_measurement){0};
    while (!fb_repeats_suffice(&repeats)) {
        double *values = result.outcome.values;
        values[FB_CLASSIFY_TRAIN_S] = repeats.count % 2 ? second : first;
        values[FB_CLASSIFY_PREDICT_S] = NAN;
        values[FB_CLASSIFY_TRAIN_KERNEL_S] = (double)repeats.count; /* noisy, but not judged */
        fb_repeats_add(&repeats, &result.outcome, values[FB_CLASSIFY_TRAIN_S]);
    }
    fb_repeats_finish(&repeats, &result);
}

/* The places are scipy.stats.binom.ppf(0.025, count, 0.5). */
static void the_interval_follows_the_binomial_law(void **state)
{
    (void)state;
    static const size_t cases[][2] = {{1, 0}, {5, 0},  {6, 1},    {8, 1},
                                      {9, 2}, {20, 6}, {100, 40}, {10000, 4902}};
    for (size_t i = 0; i < FB_COUNT(cases); i++)
        assert_int_equal(fb_median_interval_place(cases[i][0]), cases[i][1]);
}

static void automatic_repeats_say_why_they_ended(void **state)
{
    (void)state;
    const fb_timing timing = {
        .repeat_budget = 30, .repeats = 100, .automatic = true, .repeat_width = 5};
    run(timing, 1, 1.04);
    assert_int_equal(result.repeats, 6);
    assert_string_equal(result.repeats_ended, "width");
    assert_near(result.median_width, 0.04 / 1.02, 1e-12);
    assert_near(result.outcome.values[FB_CLASSIFY_TRAIN_S], 1.02, 1e-12);

    run(timing, 1, 2);
    assert_int_equal(result.repeats, 20);
    assert_string_equal(result.repeats_ended, "budget");

    run(timing, 40, 40);
    assert_string_equal(result.repeats_ended, "budget");
    assert_true(isnan(result.median_width));

    run(timing, 0.01, 0.02);
    assert_int_equal(result.repeats, 100);
    assert_string_equal(result.repeats_ended, "limit");
}

static void a_set_number_is_run_however_steady_the_times(void **state)
{
    (void)state;
    run((fb_timing){.repeat_budget = 30, .repeats = 9, .repeat_width = 5}, 1, 1);
    assert_int_equal(result.repeats, 9);
    assert_string_equal(result.repeats_ended, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_follows_the_binomial_law),
        cmocka_unit_test(automatic_repeats_say_why_they_ended),
        cmocka_unit_test(a_set_number_is_run_however_steady_the_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
