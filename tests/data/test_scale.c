#include "support/support.h"

#include "core/memory.h"
#include "data/dataset.h"

/* The second feature is constant in training, and the test row lies outside the training range. */
static void check_scaling(fb_scale kind, const float *expected)
{
    float values[] = {1, 7, 5, 7, 9, 8};
    fb_dataset training = {.rows = 2, .features = 2, .values = values};
    fb_dataset test = {.rows = 1, .features = 2, .values = values + 4};
    assert_ok(fb_dataset_scale(kind, &training, &test, &test_error));
    for (size_t i = 0; i < FB_COUNT(values); i++)
        assert_near(values[i], expected[i], 0);
}

static void z_scores_are_fitted_on_the_training_rows(void **state)
{
    (void)state;
    check_scaling(FB_SCALE_ZSCORE, (const float[]){-1, 0, 1, 0, 3, 1});
}

static void min_max_is_fitted_on_the_training_rows(void **state)
{
    (void)state;
    check_scaling(FB_SCALE_MINMAX, (const float[]){0, 0, 1, 0, 2, 1});
}

static void a_large_offset_costs_no_digits(void **state)
{
    (void)state;
    float values[] = {16777214, 16777216};
    fb_dataset training = {.rows = 2, .features = 1, .values = values};
    assert_ok(fb_dataset_scale(FB_SCALE_ZSCORE, &training, NULL, &test_error));
    assert_near(values[0], -1, 0);
    assert_near(values[1], 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(z_scores_are_fitted_on_the_training_rows),
        cmocka_unit_test(min_max_is_fitted_on_the_training_rows),
        cmocka_unit_test(a_large_offset_costs_no_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
