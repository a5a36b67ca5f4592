/* The spot checks pass what is right, and catch what is wrong. */
#include "core/random.h"
#include "index/plain.h"
#include "learners/opf/supervised.h"
#include "methods/accuracy.h"
#include "studies/checks/checks.h"
#include "studies/checks/probes.h"
#include "support/support.h"

#include <stdlib.h>

enum { ROWS = 61, QUERIES = 9, FEATURES = 5, K = 3 };

static float values[(ROWS + QUERIES) * FEATURES];
static int32_t labels[ROWS];
static const fb_sampling sampling = {7, {NULL, 2}};
static const fb_matrix queries = {values + (size_t)ROWS * FEATURES, QUERIES, FEATURES};

/* An even seed gives a lattice, which is all ties. */
static fb_matrix make_rows(uint64_t seed, size_t rows)
{
    fb_random random = {seed};
    for (size_t i = 0; i < FB_COUNT(values); i++)
        values[i] =
            (float)(seed % 2 ? fb_random_normal(&random) : (double)fb_random_below(&random, 2));
    for (size_t i = 0; i < ROWS; i++)
        labels[i] = (int32_t)fb_random_below(&random, 1 + seed % 3);
    return (fb_matrix){values, rows, FEATURES};
}

static void probes_equal_the_plain_distance(void **state)
{
    (void)state;
    const fb_matrix rows = make_rows(1, ROWS);
    const fb_query probes[] = {fb_query_at(queries, 0, false),
                               fb_query_at(queries, 1, false),
                               fb_query_at(rows, 2, true),
                               {values, FB_NO_ROW}};
    fb_probe_distances *distances = fb_probe(FB_METRIC_euclidean, rows, probes, sampling.threads);
    assert_non_null(distances);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t p = 0; p < FB_PROBES; p++)
            assert_near(distances[row][p],
                        fb_euclidean(probes[p].values, fb_row(rows, row), FEATURES), 0);
    }
    free(distances);
}

static void train(const char *name, fb_matrix rows, fb_trained *trained, fb_neighbor *winners)
{
    const fb_method *method;
    const fb_params params = fb_params_default();
    assert_ok(fb_method_find(name, &method, &test_error));
    assert_ok(fb_trained_fit(trained, method, &params, rows, labels, &test_context, &test_error));
    assert_ok(fb_trained_search(trained, &queries, winners, &test_context, &test_error));
}

static fb_outcome check(const fb_trained *trained, const fb_neighbor *winners)
{
    fb_outcome outcome = {0};
    fb_forest_facts facts;
    assert_ok(fb_check_forest(trained, queries, winners, sampling, &facts, &outcome, &test_error));
    return outcome;
}

static void right_forests_pass_in_any_edge_order(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 120; seed++) {
        fb_trained trained;
        fb_neighbor winners[QUERIES];
        train(seed < 60 ? "opf-mst" : "opf-traditional", make_rows(seed, 1 + seed % ROWS), &trained,
              winners);
        const fb_outcome outcome = check(&trained, winners);
        assert_string_equal(outcome.wrong, "");
        fb_forest_sort(fb_trained_forest(&trained));
        assert_string_equal(check(&trained, winners).digest, outcome.digest);
        fb_trained_free(&trained);
    }
}

static void any_changed_edge_is_caught(void **state)
{
    (void)state;
    fb_trained trained;
    fb_neighbor winners[QUERIES];
    train("opf-mst", make_rows(5, ROWS), &trained, winners);
    fb_random random = {3};
    for (int trial = 0; trial < 2000; trial++) {
        fb_edge *edge = fb_trained_forest(&trained)->edges + fb_random_below(&random, ROWS - 1);
        const fb_edge right = *edge;
        edge->low = (uint32_t)fb_random_below(&random, ROWS);
        edge->high = (uint32_t)fb_random_below(&random, ROWS + 2);
        if (edge->low != right.low || edge->high != right.high)
            assert_string_not_equal(check(&trained, winners).wrong, "");
        *edge = right;
    }
    fb_trained_forest(&trained)->prototypes[4] ^= 1;
    assert_non_null(strstr(check(&trained, winners).wrong, "prototype"));
    fb_trained_free(&trained);
}

static void assert_lists(const fb_neighbor *lists, bool exact, const char *complaint)
{
    fb_outcome outcome = {0};
    assert_ok(fb_check_neighbors(FB_METRIC_euclidean, (fb_matrix){values, ROWS, FEATURES}, NULL, K,
                                 lists, exact, (fb_sampling){1, sampling.threads}, &outcome,
                                 &test_error));
    assert_true(*complaint ? strstr(outcome.wrong, complaint) != NULL : !*outcome.wrong);
}

static void neighbour_lists_are_checked(void **state)
{
    (void)state;
    const fb_matrix rows = make_rows(1, ROWS);
    fb_neighbor nearest[ROWS][K], further[ROWS][K];
    for (uint32_t row = 0; row < ROWS; row++) {
        fb_neighbor longer[K + 1];
        fb_plain_nearest(FB_METRIC_euclidean, rows, fb_row(rows, row), row, K + 1, longer);
        memcpy(nearest[row], longer, sizeof nearest[row]);
        memcpy(further[row], longer + 1, sizeof further[row]);
    }
    assert_lists(*nearest, true, "");
    assert_lists(*further, false, "");
    assert_lists(*further, true, "not its 3 nearest");
    further[8][K - 1] = fb_no_neighbor();
    assert_lists(*further, false, "");
    further[9][0].distance /= 2;
    assert_lists(*further, false, "query 9 is");
    nearest[5][1] = nearest[5][0];
    assert_lists(*nearest, true, "repeated");
    nearest[4][0] = (fb_neighbor){4, 0};
    assert_lists(*nearest, true, "query 4 lists row 4");
}

static void scores_leave_out_absent_classes(void **state)
{
    (void)state;
    const int32_t truth[] = {0, 0, 0, 1}, predicted[] = {0, 1, 2, 1};
    fb_scores scores;
    assert_ok(fb_score(truth, predicted, 4, 3, &scores, &test_error));
    assert_near(scores.accuracy, 0.5, 0);
    assert_near(scores.balanced_accuracy, (1.0 / 3 + 1) / 2, 1e-15);
    assert_near(scores.opf_accuracy, 1 - (2.0 / 3 + 1.0 / 3) / 4, 1e-15);
    assert_ok(fb_score(truth, truth, 3, 3, &scores, &test_error));
    assert_near(scores.opf_accuracy, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_equal_the_plain_distance),
        cmocka_unit_test(right_forests_pass_in_any_edge_order),
        cmocka_unit_test(any_changed_edge_is_caught),
        cmocka_unit_test(neighbour_lists_are_checked),
        cmocka_unit_test(scores_leave_out_absent_classes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
