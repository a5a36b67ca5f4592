/* The formulas by hand, what they refuse, and when one is reduced to the Euclidean distance. Every
 * code path is held to them in tests/index and tests/opf. */
#include "support/support.h"

#include "backends/backends.h"
#include "core/memory.h"
#include "index/plain.h"
#include "index/prepared.h"
#include "interface/cpu.h"
#include "metric/check.h"
#include "metric/distance.h"
#include "metric/prepare.h"
#include "support/awkward.h"

#include <float.h>
#include <stdlib.h>

static void values_worked_by_hand(void **state)
{
    (void)state;
    const float a[] = {0, 4, 0, 3}, b[] = {0, 1, 4, 3};
    const double shares[] = {4.0 / 7 - 1.0 / 8, -4.0 / 8, 3.0 / 7 - 3.0 / 8};
    const double expected[FB_METRIC_precomputed] = {
        [FB_METRIC_euclidean] = 25,
        [FB_METRIC_cosine] = 1 - 13 / (5 * sqrt(26)),
        [FB_METRIC_manhattan] = 7,
        [FB_METRIC_chebyshev] = 4,
        [FB_METRIC_hamming] = 2,
        [FB_METRIC_chi_square] =
            sqrt(pow(shares[0], 2) / 5 + pow(shares[1], 2) / 4 + pow(shares[2], 2) / 6),
        [FB_METRIC_canberra] = 3.0 / 5 + 1,
        [FB_METRIC_squared_chord] = 5,
        [FB_METRIC_squared_chi_square] = 9.0 / 5 + 4,
        [FB_METRIC_bray_curtis] = 7.0 / 15,
    };
    for (fb_metric_id metric = 0; metric < FB_METRIC_precomputed; metric++) {
        assert_near(fb_distance(metric, a, b, 4), expected[metric], 3e-7 * expected[metric]);
        assert_near(fb_distance(metric, b, a, 4), fb_distance(metric, a, b, 4), 0);
        assert_int_equal(fb_float_bits(fb_distance(metric, a, a, 4)), 0);
        assert_near(fb_add(metric, 0.3F, (fb_term){0, 0}, (fb_term){0, 0}), 0.3F, 0);
    }
}

static void rows_of_zeros(void **state)
{
    (void)state;
    const float zeros[] = {0, -0.0F}, a[] = {3, -4}, opposite[] = {-3e30F, 4e30F};
    assert_near(fb_distance(FB_METRIC_cosine, zeros, zeros, 2), 0, 0);
    assert_near(fb_distance(FB_METRIC_cosine, zeros, a, 2), 1, 2e-7);
    assert_near(fb_distance(FB_METRIC_cosine, opposite, a, 2), 2, 4e-7);
    assert_near(fb_distance(FB_METRIC_canberra, zeros, a, 2), 2, 0);
    assert_near(fb_distance(FB_METRIC_bray_curtis, zeros, zeros, 2), 0, 0);
}

/* Building an index, and checking queries against one, refuse the same as fb_check_rows. */
static void assert_second_row_refused(fb_metric_id id, const float *values, const char *text)
{
    const fb_matrix rows = {values, 2, 2}, first = {values, 1, 2}, second = {values + 2, 1, 2};
    const fb_index_options options = {.metric = id};
    fb_index *index;
    assert_refused(fb_check_rows(&fb_metrics[id], rows, NULL, &test_error), text);
    assert_refused(
        fb_index_build(&fb_backend_cpu, rows, &options, &index, &test_context, &test_error), text);
    assert_ok(fb_index_build(&fb_backend_cpu, first, &options, &index, &test_context, &test_error));
    assert_refused(fb_index_check(index, second, &test_context, &test_error), "");
    assert_ok(fb_index_check(index, first, &test_context, &test_error));
    fb_index_free(index);
}

static void undefined_values_are_refused(void **state)
{
    (void)state;
    const fb_metric_id unsigned_only[] = {FB_METRIC_chi_square, FB_METRIC_squared_chord,
                                          FB_METRIC_squared_chi_square, FB_METRIC_bray_curtis};
    for (size_t i = 0; i < FB_COUNT(unsigned_only); i++)
        assert_second_row_refused(unsigned_only[i], (float[]){1, -0.0F, 1, -2}, "row 2, column 2");
    assert_second_row_refused(FB_METRIC_chi_square, (float[]){1, 0, 0, 0}, "row 2 is zero");
    for (fb_metric_id id = 0; id < FB_METRIC_precomputed; id++)
        assert_second_row_refused(id, (float[]){1, 0, 1, NAN}, "row 2, feature 2 is NaN");
}

static void overflow_is_judged_by_the_metric(void **state)
{
    (void)state;
    const float large[] = {1, 1, 1e20F, 1}, largest[] = {1, 1, 3e38F, 3e38F};
    for (fb_metric_id id = 0; id < FB_METRIC_precomputed; id++) {
        if (id == FB_METRIC_euclidean || id == FB_METRIC_squared_chi_square)
            assert_second_row_refused(id, large, "overflow float32");
        else
            assert_ok(fb_check_rows(&fb_metrics[id], (fb_matrix){large, 2, 2}, NULL, &test_error));
        if (id == FB_METRIC_cosine || id == FB_METRIC_chebyshev || id == FB_METRIC_hamming)
            assert_ok(
                fb_check_rows(&fb_metrics[id], (fb_matrix){largest, 2, 2}, NULL, &test_error));
        else
            assert_second_row_refused(id, largest, "overflow float32");
    }
}

static void distance_matrices(void **state)
{
    (void)state;
    enum { N = 150 };
    float(*matrix)[N] = must_alloc(N, sizeof *matrix);
    const fb_matrix whole = {matrix[0], N, N};
    for (size_t i = 0; i < N; i++)
        matrix[i][i] = i % 2 ? NAN : 1e30F;
    matrix[1][2] = 100, matrix[2][1] = 100.009F, matrix[0][3] = -0.0F;
    assert_ok(fb_check_rows(FB_PRECOMPUTED, whole, NULL, &test_error));
    assert_near(fb_distance_between(FB_METRIC_precomputed, whole, 2, 1), 100, 0);
    assert_int_equal(fb_float_bits(fb_distance_between(FB_METRIC_precomputed, whole, 3, 0)), 0);
    matrix[75][80] = matrix[140][70] = 0.011F;
    assert_refused(fb_check_rows(FB_PRECOMPUTED, whole, NULL, &test_error),
                   "row 71, column 141 is 0, but row 141, column 71 is 0.011");
    matrix[9][4] = -1, matrix[9][5] = INFINITY;
    assert_refused(fb_check_rows(FB_PRECOMPUTED, whole, NULL, &test_error),
                   "row 10, column 5 is -1");
    assert_refused(fb_check_rows(FB_PRECOMPUTED, (fb_matrix){matrix[0], 3, N}, NULL, &test_error),
                   "must be square");
    free(matrix);
}

/* The metric of the index that the back end was asked for. */
static fb_metric_id measured_as(const fb_backend *backend, fb_metric_id metric, fb_matrix rows)
{
    fb_index *index;
    assert_ok(fb_index_build(backend, rows, &(fb_index_options){.metric = metric}, &index,
                             &test_context, &test_error));
    const fb_metric_id inner = fb_inner_index(index)->metric->id;
    fb_index_free(index);
    return inner;
}

static void reductions_are_made_when_exact(void **state)
{
    (void)state;
    const fb_backend *cpu = &fb_backend_cpu;
    const fb_matrix bits = {(float[]){0, 1, 1, -0.0F}, 2, 2};
    const fb_matrix tiny = {(float[]){1, 1e-30F, 1, 1e-30F, 2, 1}, 3, 2};
    const fb_matrix twins = {(float[]){1, 1e-30F, 2, 1, 1, 2e-30F}, 3, 2};
    assert_int_equal(measured_as(cpu, FB_METRIC_hamming, bits), FB_METRIC_euclidean);
    assert_int_equal(measured_as(cpu, FB_METRIC_hamming, tiny), FB_METRIC_hamming);
    assert_int_equal(measured_as(cpu, FB_METRIC_squared_chord, twins), FB_METRIC_euclidean);
    assert_int_equal(measured_as(cpu, FB_METRIC_cosine, tiny), FB_METRIC_euclidean);
    assert_int_equal(measured_as(cpu, FB_METRIC_cosine, twins), FB_METRIC_cosine);
    assert_int_equal(measured_as(&fb_backend_plain, FB_METRIC_cosine, bits), FB_METRIC_cosine);
}

/* Row 1 is nearer than row 0 by the least float32, which halving rounds away. */
static void halving_can_make_a_tie(void **state)
{
    (void)state;
    const float values[] = {1, 3e-23F, 1, 0}, *query = values + 2;
    assert_near(fb_euclidean(values, query, 2), FLT_TRUE_MIN, 0);
    fb_index *index;
    fb_neighbor found;
    assert_ok(fb_index_build(&fb_backend_cpu, (fb_matrix){values, 2, 2},
                             &(fb_index_options){.metric = FB_METRIC_cosine}, &index, &test_context,
                             &test_error));
    assert_ok(index->ops->nearest(index, (fb_matrix){query, 1, 2}, 1, &found, &test_context,
                                  &test_error));
    assert_int_equal(fb_neighbor_key(found), 0);
    fb_index_free(index);
}

static void preparing_once_changes_no_bit(void **state)
{
    (void)state;
    for (test_metric = 0; test_metric < FB_METRIC_precomputed; test_metric++) {
        awkward_input input = awkward_sized("forty scales", 200, 0);
        fb_prepared prepared;
        assert_ok(fb_prepare(&fb_metrics[test_metric], input.rows,
                             fb_context_threads(&test_context), &prepared, &test_error));
        for (size_t row = 1; row < input.rows.rows; row++)
            assert_near(fb_measure_between(test_metric, prepared.rows, row - 1, row),
                        fb_distance_between(test_metric, input.rows, row - 1, row), 0);
        free(prepared.copy);
        awkward_free(&input);
    }
    test_metric = FB_METRIC_euclidean;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_worked_by_hand),
        cmocka_unit_test(rows_of_zeros),
        cmocka_unit_test(undefined_values_are_refused),
        cmocka_unit_test(overflow_is_judged_by_the_metric),
        cmocka_unit_test(distance_matrices),
        cmocka_unit_test(reductions_are_made_when_exact),
        cmocka_unit_test(halving_can_make_a_tie),
        cmocka_unit_test(preparing_once_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
