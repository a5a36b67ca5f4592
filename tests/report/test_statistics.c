/* The expected values come from SciPy 1.17.1: stats.t and stats.wilcoxon, with their defaults. */
#include "core/memory.h"
#include "report/stats/distributions.h"
#include "report/stats/significance.h"
#include "report/stats/statistics.h"
#include "support/support.h"

#include <math.h>

static void student_quantiles_match_scipy(void **state)
{
    (void)state;
    assert_near(fb_student_quantile(0.025, 1), 12.706204736174705, 1e-10);
    assert_near(fb_student_quantile(0.025, 2), 4.302652729749464, 1e-10);
    assert_near(fb_student_quantile(0.025, 9), 2.2621571627982053, 1e-10);
    assert_near(fb_student_quantile(0.025, 89), 1.9869786995062815, 1e-10);
    assert_near(fb_student_quantile(1e-4, 12), 5.263273007825967, 1e-9);
}

static void a_sample_is_described_as_by_scipy(void **state)
{
    (void)state;
    double values[] = {11, 4, 2, 7, 4, 5};
    const fb_estimate estimate = fb_estimate_mean(values, FB_COUNT(values));
    assert_near(estimate.mean, 5.5, 1e-12);
    assert_near(estimate.median, 4.5, 0);
    assert_near(estimate.sd, 3.146426544510455, 1e-12);
    assert_near(estimate.low, 2.1980278458759597, 1e-10);
    assert_near(estimate.high, 8.80197215412404, 1e-10);
}

static void small_samples_claim_no_spread(void **state)
{
    (void)state;
    double values[] = {0.1, 0.1, 0.1};
    assert_true(isnan(fb_estimate_mean(values, 0).mean));
    const fb_estimate one = fb_estimate_mean(values, 1);
    assert_near(one.mean, 0.1, 0);
    assert_true(isnan(one.sd) && isnan(one.low) && isnan(one.high));
    assert_near(fb_estimate_mean(values, 3).sd, 0, 0);
}

static void halving_and_doubling_cancel(void **state)
{
    (void)state;
    double ratios[] = {0.5, 2, 0.25, 4};
    const fb_estimate estimate = fb_estimate_ratio(ratios, FB_COUNT(ratios));
    assert_near(estimate.mean, 1, 1e-12);
    assert_near(estimate.low * estimate.high, 1, 1e-12);
    assert_true(estimate.high > 4);
}

static void trimming_ignores_an_outlier(void **state)
{
    (void)state;
    double values[] = {1000, 2, 3, 4, 1};
    const fb_trimmed trimmed = fb_estimate_trimmed(values, FB_COUNT(values));
    assert_int_equal(trimmed.kept, 3);
    assert_near(trimmed.mean, 3, 1e-12);
    assert_near(trimmed.squares, 4, 1e-12);
}

static void wilcoxon_matches_scipy_on_ten_rounds(void **state)
{
    (void)state;
    double distinct[] = {1.5, -0.4, 2.2, 3.1, 0.9, -1.1, 2.8, 1.9, 0.2, 4};
    double tied[] = {1, 1, -1, 2, 0, 3, 3, -2, 4, 0};
    double one_sided[] = {1, 2, 3, 4, 5, 6};
    assert_near(fb_wilcoxon(distinct, FB_COUNT(distinct)), 0.02734375, 1e-14);
    assert_near(fb_wilcoxon(tied, FB_COUNT(tied)), 0.140625, 1e-14);
    assert_near(fb_wilcoxon(one_sided, FB_COUNT(one_sided)), 0.03125, 1e-14);
}

/* i mod `period` for i from 1, with every third negative. */
static double wilcoxon_of_pattern(int count, int period)
{
    double differences[100];
    for (int i = 1; i <= count; i++)
        differences[i - 1] = (i % 3 == 0 ? -1 : 1) * (i % period);
    return fb_wilcoxon(differences, (size_t)count);
}

static void wilcoxon_is_exact_up_to_fifty_differences_that_are_not_zero(void **state)
{
    (void)state;
    double mostly_zero[60] = {1, 1, 1, 1};
    assert_near(fb_wilcoxon(mostly_zero, FB_COUNT(mostly_zero)), 0.125, 0);
    assert_near(wilcoxon_of_pattern(50, 1000), 0.02616696817119646, 1e-13);
    assert_near(wilcoxon_of_pattern(51, 1000), 0.055852182035584695, 1e-13);
    assert_near(wilcoxon_of_pattern(13, 5), 0.5537109375, 1e-13);
    assert_near(wilcoxon_of_pattern(90, 7), 0.014835047955841611, 1e-13);
}

static void wilcoxon_sees_through_rounding(void **state)
{
    (void)state;
    double zeros[] = {0, 0.1 + 0.2 - 0.3, 0};
    double subtracted[] = {0.81 - 0.80, 0.30 - 0.31, 0.58 - 0.57, 0.05};
    double exact[] = {0.01, -0.01, 0.01, 0.05};
    assert_near(fb_wilcoxon(zeros, 3), 1, 0);
    assert_near(fb_wilcoxon(subtracted, 4), fb_wilcoxon(exact, 4), 0);
    assert_true(isnan(fb_wilcoxon(zeros, 0)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_quantiles_match_scipy),
        cmocka_unit_test(a_sample_is_described_as_by_scipy),
        cmocka_unit_test(small_samples_claim_no_spread),
        cmocka_unit_test(halving_and_doubling_cancel),
        cmocka_unit_test(trimming_ignores_an_outlier),
        cmocka_unit_test(wilcoxon_matches_scipy_on_ten_rounds),
        cmocka_unit_test(wilcoxon_is_exact_up_to_fifty_differences_that_are_not_zero),
        cmocka_unit_test(wilcoxon_sees_through_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
