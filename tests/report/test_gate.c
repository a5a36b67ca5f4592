/* The gate on simulated runs, in which the truth is known. */
#include "core/random.h"
#include "report/compare/gate.h"
#include "support/support.h"

#include <math.h>

enum { COMPARISONS = 400, TESTS = 8, MOST_CELLS = 30 };

typedef struct {
    size_t cells;
    double scatter;     /* of one cell's time, as a share */
    double drift;       /* shared by all the cells of a method in one run */
    double interrupted; /* the chance that a cell takes up to three times as long */
} machine;

static double draw_time(fb_random *random, const machine *noise, double drift)
{
    const double time = exp(drift + noise->scatter * fb_random_normal(random));
    const bool interrupted = fb_random_uniform(random) < noise->interrupted;
    return interrupted ? time * (1 + 2 * fb_random_uniform(random)) : time;
}

static bool seems_slower(fb_random *random, const machine *noise, double slowdown, double margin)
{
    const double old_drift = noise->drift * fb_random_normal(random);
    const double new_drift = noise->drift * fb_random_normal(random);
    double speedups[MOST_CELLS];
    for (size_t i = 0; i < noise->cells; i++) {
        const double old_time = draw_time(random, noise, old_drift);
        speedups[i] = old_time / (slowdown * draw_time(random, noise, new_drift));
    }
    return fb_judge_times(speedups, noise->cells, 1, margin, TESTS).slower;
}

static const machine MACHINES[] = {
    {1, 0.03, 0.01, 0},    {3, 0.03, 0.02, 0},     {9, 0.03, 0.02, 0.03},
    {9, 0.10, 0.04, 0.05}, {30, 0.15, 0.06, 0.10},
};

static void unchanged_code_fails_less_than_one_comparison_in_twenty(void **state)
{
    (void)state;
    fb_random random = {1};
    for (size_t m = 0; m < FB_COUNT(MACHINES); m++) {
        size_t alarms = 0;
        for (size_t comparison = 0; comparison < COMPARISONS; comparison++) {
            bool alarm = false;
            for (size_t test = 0; test < TESTS; test++)
                alarm |= seems_slower(&random, &MACHINES[m], 1, 0.05);
            alarms += alarm;
        }
        print_message("machine %zu: %zu false alarms in %d\n", m, alarms, COMPARISONS);
        assert_true(alarms <= COMPARISONS / 50);
    }
}

static void a_doubled_time_is_caught(void **state)
{
    (void)state;
    fb_random random = {2};
    for (size_t m = 0; m < FB_COUNT(MACHINES); m++) {
        size_t caught = 0;
        for (size_t comparison = 0; comparison < COMPARISONS; comparison++)
            caught += seems_slower(&random, &MACHINES[m], 2, 0.1);
        print_message("machine %zu: %zu caught in %d\n", m, caught, COMPARISONS);
        assert_true(caught >= COMPARISONS * 9 / 10);
    }
}

static bool steady_change_fails(double slowdown, double seconds, double margin)
{
    double speedups[MOST_CELLS];
    for (size_t i = 0; i < MOST_CELLS; i++)
        speedups[i] = 1 / slowdown;
    return fb_judge_times(speedups, MOST_CELLS, seconds, margin, TESTS).slower;
}

static void a_change_must_pass_the_margin_and_the_clock(void **state)
{
    (void)state;
    assert_true(steady_change_fails(1.3, 1, 0.25));
    assert_false(steady_change_fails(1.3, 1, 0.35));
    assert_false(steady_change_fails(0.5, 1, 0));
    assert_false(steady_change_fails(2, 1e-6, 0.1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_code_fails_less_than_one_comparison_in_twenty),
        cmocka_unit_test(a_doubled_time_is_caught),
        cmocka_unit_test(a_change_must_pass_the_margin_and_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
