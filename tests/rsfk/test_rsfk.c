/* Runs the method named on the command line, on each of its kernels, against plain distances. */
#include "core/memory.h"
#include "core/random.h"
#include "cpu/rsfk/kernels.h"
#include "index/plain.h"
#include "learners/opf/supervised.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lists whose recall is measured; all of them are checked for validity. */
enum { SAMPLE = 100 };

static const fb_method *method;
static const char *kernel = "";

typedef struct {
    float *values;
    size_t rows, features;
} table;

typedef double value_rule(fb_random *random, size_t row, size_t feature);

static table make_table(size_t rows, size_t features, uint64_t seed, value_rule *rule)
{
    const table made = {must_alloc(rows * features, sizeof(float)), rows, features};
    fb_random random = {seed};
    for (size_t i = 0; i < rows * features; i++)
        made.values[i] = (float)rule(&random, i / features, i % features);
    return made;
}

static fb_matrix view(table rows)
{
    return (fb_matrix){rows.values, rows.rows, rows.features};
}

/* About eight dimensions matter, as in real data. */
static double tapered(fb_random *random, size_t row, size_t feature)
{
    (void)row;
    return fb_random_uniform(random) * (feature % 5 == 0 && feature < 40 ? 1 : 0.05);
}

static double offset(fb_random *random, size_t row, size_t feature)
{
    return 1000 + tapered(random, row, feature);
}

static double tiny(fb_random *random, size_t row, size_t feature)
{
    return 1e-15 * tapered(random, row, feature);
}

static double huge(fb_random *random, size_t row, size_t feature)
{
    return 1e17 * tapered(random, row, feature);
}

static double one_wide_column(fb_random *random, size_t row, size_t feature)
{
    return tapered(random, row, feature) * (feature == 0 ? 1e6 : 1);
}

static double one_far_row(fb_random *random, size_t row, size_t feature)
{
    return tapered(random, row, feature) * (row == 0 ? 1e6 : 1);
}

static double far_apart_clusters(fb_random *random, size_t row, size_t feature)
{
    return tapered(random, row, feature) + (row % 2 ? 3000 : 0);
}

static double lattice(fb_random *random, size_t row, size_t feature)
{
    (void)random;
    return feature < 6 ? (double)((row >> (2 * feature)) & 3) : 0;
}

static double identical(fb_random *random, size_t row, size_t feature)
{
    (void)random, (void)row;
    return 0.1 * (double)feature;
}

static double half_identical(fb_random *random, size_t row, size_t feature)
{
    return row % 2 ? 0.5 : tapered(random, row, feature);
}

static double ulps_apart(fb_random *random, size_t row, size_t feature)
{
    (void)random;
    return feature == 0 ? 1 + ldexp((double)row, -23) : 1;
}

static fb_params settings(size_t k, size_t trees, size_t leaf_size, size_t explore)
{
    if (method->info.gpu)
        require_gpu();
    fb_params params = fb_params_default();
    params.k = k;
    params.trees = trees;
    params.leaf_size = leaf_size;
    params.explore = explore;
    snprintf(params.kernel, sizeof params.kernel, "%s", kernel);
    return params;
}

static fb_neighbor *find(const fb_params *params, fb_matrix rows, const fb_matrix *queries)
{
    fb_trained trained;
    fb_neighbor *lists = must_alloc(queries ? queries->rows : rows.rows, params->k * sizeof *lists);
    assert_ok(fb_trained_fit(&trained, method, params, rows, NULL, &test_context, &test_error));
    assert_ok(fb_trained_search(&trained, queries, lists, &test_context, &test_error));
    fb_trained_free(&trained);
    return lists;
}

/* Strictly ascending keys also rule out a repeated row. */
static void assert_valid(fb_matrix rows, const float *query, uint32_t self, const fb_neighbor *list,
                         size_t k)
{
    for (size_t i = 0; i < k; i++) {
        assert_true(list[i].row < rows.rows && list[i].row != self);
        assert_true(list[i].distance ==
                    fb_euclidean(query, fb_row(rows, list[i].row), rows.features));
        assert_true(i == 0 || fb_neighbor_key(list[i - 1]) < fb_neighbor_key(list[i]));
    }
}

static double checked_recall(fb_params params, fb_matrix rows, const fb_matrix *queries)
{
    const fb_matrix owners = queries ? *queries : rows;
    const size_t k = params.k, step = fb_divide_up(owners.rows, SAMPLE);
    fb_neighbor *lists = find(&params, rows, queries), *exact = must_alloc(k, sizeof *exact);
    size_t right = 0, judged = 0;
    for (size_t q = 0; q < owners.rows; q++) {
        const uint32_t self = queries ? FB_NO_ROW : (uint32_t)q;
        assert_valid(rows, fb_row(owners, q), self, lists + q * k, k);
        if (q % step != 0)
            continue;
        fb_plain_nearest(FB_METRIC_euclidean, rows, fb_row(owners, q), self, k, exact);
        for (size_t i = 0; i < k; i++, judged++)
            right += lists[q * k + i].distance <= exact[k - 1].distance;
    }
    free(lists);
    free(exact);
    return (double)right / (double)judged;
}

/* For the graph, and for queries drawn by the same rule. */
static void assert_recall(fb_params params, size_t count, size_t features, value_rule *rule,
                          double least)
{
    const table rows = make_table(count, features, 1, rule);
    const table queries = make_table(77, features, 2, rule);
    const fb_matrix query_view = view(queries);
    const double of_queries = checked_recall(params, view(rows), &query_view);
    const double of_graph = params.k < count ? checked_recall(params, view(rows), NULL) : 1;
    free(rows.values);
    free(queries.values);
    if (!(of_graph >= least && of_queries >= least))
        fail_msg("%zu x %zu, k = %zu: recall %.4f (graph) and %.4f (queries), below %.4f", count,
                 features, (size_t)params.k, of_graph, of_queries, least);
}

static void finds_nearly_all_neighbors_at_any_width(void **state)
{
    (void)state;
    const size_t widths[] = {1, 3, 32, 33, 100};
    for (size_t i = 0; i < FB_COUNT(widths); i++)
        assert_recall(settings(10, 8, 128, 1), 1500, widths[i], tapered, 0.95);
}

static void trees_and_passes_each_raise_recall(void **state)
{
    (void)state;
    const fb_params plans[] = {settings(32, 2, 64, 0), settings(32, 20, 64, 0),
                               settings(32, 2, 64, 1), settings(32, 2, 64, 3)};
    const table rows = make_table(4000, 40, 1, tapered), queries = make_table(100, 40, 2, tapered);
    const fb_matrix query_view = view(queries), *modes[] = {NULL, &query_view};
    for (size_t mode = 0; mode < FB_COUNT(modes); mode++) {
        double recalls[FB_COUNT(plans)];
        for (size_t i = 0; i < FB_COUNT(plans); i++)
            recalls[i] = checked_recall(plans[i], view(rows), modes[mode]);
        assert_true(recalls[0] > 0.2 && recalls[0] < 0.7);
        assert_true(recalls[1] > 0.9);
        assert_true(recalls[2] > recalls[0] + 0.2);
        assert_true(recalls[3] > recalls[2] && recalls[3] > 0.97);
    }
    free(rows.values);
    free(queries.values);
}

static void a_seed_fixes_the_result(void **state)
{
    (void)state;
    fb_params params = settings(8, 2, 20, 1);
    value_rule *rules[] = {tapered, half_identical};
    for (size_t i = 0; i < FB_COUNT(rules) * 2; i++) {
        const table rows = make_table(3000, 40, 1, rules[i / 2]);
        const table queries = make_table(3000, 40, 2, rules[i / 2]);
        const fb_matrix query_view = view(queries), *asked = i % 2 ? &query_view : NULL;
        const size_t bytes = rows.rows * params.k * sizeof(fb_neighbor);
        params.threads = 1;
        fb_neighbor *first = find(&params, view(rows), asked);
        params.threads = 3;
        fb_neighbor *again = find(&params, view(rows), asked);
        params.seed++;
        fb_neighbor *other = find(&params, view(rows), asked);
        assert_memory_equal(first, again, bytes);
        assert_memory_not_equal(first, other, bytes);
        free(first);
        free(again);
        free(other);
        free(rows.values);
        free(queries.values);
    }
}

static void one_leaf_gives_the_exact_answer(void **state)
{
    (void)state;
    const double least = strcmp(kernel, "half") == 0 ? 0.99 : 1;
    assert_recall(settings(1, 1, 128, 1), 1, 4, tapered, least);
    assert_recall(settings(1, 3, 128, 1), 2, 4, tapered, least);
    assert_recall(settings(5, 1, 128, 0), 100, 7, tapered, least);
    assert_recall(settings(40, 1, 1024, 0), 1024, 7, tapered, least);
}

static void sizes_around_the_tiles_work(void **state)
{
    (void)state;
    const size_t counts[] = {17, 33, 129, 255, 256, 257};
    for (size_t i = 0; i < FB_COUNT(counts); i++) {
        assert_recall(settings(3, 17, 16, 1), counts[i], 5, tapered, 0.95);
        assert_recall(settings(counts[i] - 1, 2, 16, 1), counts[i], 5, tapered, 0.995);
        assert_recall(settings(counts[i], 2, 16, 0), counts[i], 5, tapered, 1);
    }
}

static void k_may_exceed_a_leaf(void **state)
{
    (void)state;
    assert_recall(settings(32, 1, 2, 0), 500, 8, tapered, 0.3);
    const size_t lengths[] = {33, 90, 100, 140};
    for (size_t i = 0; i < FB_COUNT(lengths); i++)
        assert_recall(settings(lengths[i], 4, 32, 2), 600, 8, tapered, 0.95);
}

static void awkward_scales_keep_their_recall(void **state)
{
    (void)state;
    value_rule *rules[] = {offset, tiny, huge, one_wide_column, one_far_row, far_apart_clusters};
    /* Forced half precision cannot resolve the last three, but its lists are still valid. */
    for (size_t i = 0; i < FB_COUNT(rules); i++) {
        const bool blurred = i >= 3 && strcmp(kernel, "half") == 0;
        assert_recall(settings(10, 8, 64, 1), 1200, 32, rules[i], blurred ? 0 : 0.95);
    }
}

static void ties_and_identical_rows_work(void **state)
{
    (void)state;
    assert_recall(settings(10, 4, 64, 1), 2000, 8, identical, 1);
    assert_recall(settings(10, 8, 64, 1), 2000, 8, half_identical, 0.95);
    assert_recall(settings(10, 8, 64, 1), 2000, 8, lattice, 0.95);
    assert_recall(settings(10, 8, 64, 1), 2000, 8, ulps_apart, 0.95);
}

static void queries_may_lie_far_outside(void **state)
{
    (void)state;
    const fb_params params = settings(5, 8, 64, 2);
    const table rows = make_table(1500, 16, 1, tapered);
    const table queries = make_table(50, 16, 2, one_far_row);
    const fb_matrix query_view = view(queries);
    assert_true(checked_recall(params, view(rows), &query_view) >= 0.95);
    free(rows.values);
    free(queries.values);
}

static void large_counts_work(void **state)
{
    (void)state;
    assert_recall(settings(2049, 1, 128, 1), 2100, 2, tapered, 1);
    assert_recall(settings(4, 4, 32, 1), 70000, 2, tiny, 0.99);
    const table rows = make_table(300, 3, 1, tapered), queries = make_table(65536, 3, 2, tapered);
    const fb_matrix query_view = view(queries);
    assert_true(checked_recall(settings(2, 2, 64, 1), view(rows), &query_view) >= 0.99);
    free(rows.values);
    free(queries.values);
}

static void cpu_kernels_agree_bit_for_bit(void **state)
{
    (void)state;
    fb_params params = settings(20, 2, 50, 1);
    const table rows = make_table(1000, 39, 1, tapered);
    const char *names[] = {"avx2", "avx512"};
    snprintf(params.kernel, sizeof params.kernel, "portable");
    fb_neighbor *expected = find(&params, view(rows), NULL);
    for (size_t i = 0; i < FB_COUNT(names); i++) {
        const fb_rsfk_kernels *kernels;
        if (fb_rsfk_choose_kernels(names[i], &kernels, &test_error) != FB_OK)
            continue;
        snprintf(params.kernel, sizeof params.kernel, "%s", names[i]);
        fb_neighbor *lists = find(&params, view(rows), NULL);
        assert_memory_equal(lists, expected, rows.rows * params.k * sizeof *lists);
        free(lists);
    }
    free(expected);
    free(rows.values);
}

static void cpu_routes_agree_bit_for_bit(void **state)
{
    (void)state;
    static value_rule *const rules[] = {tapered, lattice, half_identical, one_far_row};
    static const size_t shapes[][4] = {
        {1, 3, 16, 0}, {10, 2, 300, 2}, {250, 2, 8, 1}, {599, 5, 64, 1}};
    for (size_t i = 0; i < FB_COUNT(rules) * FB_COUNT(shapes); i++) {
        const size_t *shape = shapes[i % FB_COUNT(shapes)];
        const table rows = make_table(600, 21, i, rules[i / FB_COUNT(shapes)]);
        const table asked = make_table(19, 21, 99, tapered);
        const fb_matrix queries = view(asked), *owners[] = {NULL, &queries};
        fb_params params = settings(shape[0], shape[1], shape[2], shape[3]);
        for (size_t o = 0; o < FB_COUNT(owners); o++) {
            fb_neighbor *lists[2];
            for (size_t route = 0; route < 2; route++) {
                snprintf(params.route, sizeof params.route, "%s", route ? "gather" : "tiles");
                lists[route] = find(&params, view(rows), owners[o]);
                assert_non_null(strstr(test_context.trace.path, params.route));
            }
            assert_memory_equal(lists[0], lists[1],
                                (o ? asked.rows : rows.rows) * params.k * sizeof **lists);
            free(lists[0]);
            free(lists[1]);
        }
        free(rows.values);
        free(asked.values);
    }
}

static bool refuse_to_go_on(void *steps_left, const char *step, double done)
{
    (void)step, (void)done;
    return --*(int *)steps_left > 0;
}

static void cpu_work_can_be_stopped(void **state)
{
    (void)state;
    const table rows = make_table(400, 4, 1, tapered);
    for (int i = 0; i < 8; i++) {
        int steps_left = 1 + i / 2;
        fb_context context = {.progress = refuse_to_go_on, .progress_user = &steps_left};
        const fb_params params = settings(i % 2 ? 300 : 3, 2, 16, 2);
        fb_trained trained;
        assert_int_equal(
            fb_trained_fit(&trained, method, &params, view(rows), NULL, &context, &test_error),
            FB_CANCELLED);
        fb_context_close(&context);
    }
    free(rows.values);
}

static void an_unknown_kernel_is_refused(void **state)
{
    (void)state;
    fb_params params = fb_params_default();
    snprintf(params.kernel, sizeof params.kernel, "abacus");
    assert_refused(method->info.check(&method->info, &params, &test_error), "abacus");
}

/* Usage: test-rsfk METHOD [KERNEL [PATTERN]], where PATTERN names tests to leave out. */
int main(int argc, char **argv)
{
    if (argc < 2 || fb_method_find(argv[1], &method, &test_error) != FB_OK)
        return EXIT_FAILURE;
    if (argc > 2)
        kernel = argv[2];
    if (argc > 3)
        cmocka_set_skip_filter(argv[3]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_nearly_all_neighbors_at_any_width),
        cmocka_unit_test(trees_and_passes_each_raise_recall),
        cmocka_unit_test(a_seed_fixes_the_result),
        cmocka_unit_test(one_leaf_gives_the_exact_answer),
        cmocka_unit_test(sizes_around_the_tiles_work),
        cmocka_unit_test(k_may_exceed_a_leaf),
        cmocka_unit_test(awkward_scales_keep_their_recall),
        cmocka_unit_test(ties_and_identical_rows_work),
        cmocka_unit_test(queries_may_lie_far_outside),
        cmocka_unit_test(large_counts_work),
        cmocka_unit_test(an_unknown_kernel_is_refused),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(cpu_kernels_agree_bit_for_bit),
        cmocka_unit_test(cpu_routes_agree_bit_for_bit),
        cmocka_unit_test(cpu_work_can_be_stopped),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed + (method->info.gpu ? 0 : cmocka_run_group_tests(cpu_tests, NULL, NULL));
}
