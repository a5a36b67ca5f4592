/* Asking for a recall: through the library, and from an index that cannot give it. */
#include "core/random.h"
#include "index/plain.h"
#include "learners/neighbors/neighbors.h"
#include "learners/neighbors/recall.h"
#include "support/support.h"

#include <string.h>

enum { ROWS = 800, QUERIES = 100, FEATURES = 16, K = 4 };

static float values[(ROWS + QUERIES) * FEATURES];
static const fb_matrix rows = {values, ROWS, FEATURES};
static const fb_matrix queries = {&values[(size_t)ROWS * FEATURES], QUERIES, FEATURES};
static fb_neighbor found[ROWS * K];

static int make_rows(void **state)
{
    (void)state;
    fb_random random = {1};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        values[i] = (float)fb_random_below(&random, 1000);
    return 0;
}

static double recall_of_found(const fb_matrix *asked)
{
    const fb_matrix owners = asked ? *asked : rows;
    size_t right = 0;
    for (uint32_t q = 0; q < owners.rows; q++) {
        fb_neighbor exact[K];
        fb_plain_nearest(FB_METRIC_euclidean, rows, fb_row(owners, q), asked ? FB_NO_ROW : q, K,
                         exact);
        for (size_t i = 0; i < K; i++)
            right += found[(size_t)q * K + i].distance <= exact[K - 1].distance;
    }
    return (double)right / (double)(owners.rows * K);
}

static void the_library_reaches_the_recall(void **state)
{
    (void)state;
    const char *rough = "k=4 trees=1 leaf_size=16", *grown = "k=4 trees=1 leaf_size=16 recall=0.97";
    for (int graph = 0; graph < 2; graph++) {
        const fb_matrix *asked = graph ? NULL : &queries;
        assert_ok(fb_neighbors("rsfk-cpu", rough, rows, asked, K, found, &test_error));
        assert_true(recall_of_found(asked) < 0.8);
        assert_ok(fb_neighbors("rsfk-cpu", grown, rows, asked, K, found, &test_error));
        assert_true(recall_of_found(asked) >= 0.97);
    }
    fb_knn_index *index;
    memset(found, 0x7f, sizeof found);
    assert_ok(fb_knn_build("rsfk-cpu", grown, rows, FB_BORROW_ROWS, &index, NULL, &test_error));
    assert_ok(fb_knn_search(index, NULL, K, found, NULL, &test_error));
    assert_true(recall_of_found(NULL) >= 0.97);
    fb_knn_free(index);
}

static size_t builds;

/* Exact, but blind to the second half of the rows. */
static fb_status build_half(fb_matrix all, const fb_index_options *options, fb_index **index,
                            fb_context *context, fb_error *error)
{
    builds++;
    all.rows /= 2;
    return fb_backend_plain.build(all, options, index, context, error);
}

static void growth_that_gains_nothing_ends_with_a_warning(void **state)
{
    (void)state;
    const fb_backend blind = {.name = "blind", .build = build_half};
    const fb_method method = {
        {.name = "blind"}, FB_APPROXIMATE, &fb_learner_neighbors, .backend = &blind};
    fb_params params = fb_params_default();
    params.k = K;
    params.recall = 0.9;
    fb_trained trained;
    assert_ok(
        fb_recall_fit(&trained, &method, &params, rows, &queries, &test_context, &test_error));
    assert_int_equal(builds, 4);
    assert_non_null(strstr(trained.report.warning, "short of 0.9"));
    assert_int_equal(trained.params.trees, params.trees);
    fb_trained_free(&trained);
}

static void the_exact_method_is_weighed_against_a_forest_that_is_good_enough(void **state)
{
    (void)state;
    const fb_recall_estimate poor = {.recall = 0.3, .exact_s = 10},
                             good = {.recall = 0.95, .exact_s = 10};
    assert_true(fb_recall_favours_exact(&poor, 1, 0.9));
    assert_false(fb_recall_favours_exact(&poor, 0.1, 0.9));
    assert_false(fb_recall_favours_exact(&good, 1, 0.9));
    assert_true(fb_recall_favours_exact(&good, 8, 0.9));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_reaches_the_recall),
        cmocka_unit_test(growth_that_gains_nothing_ends_with_a_warning),
        cmocka_unit_test(the_exact_method_is_weighed_against_a_forest_that_is_good_enough),
    };
    return cmocka_run_group_tests(tests, make_rows, NULL);
}
