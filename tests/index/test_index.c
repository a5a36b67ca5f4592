/* Every tuned code path against the plain reference, on every kind of query. */
#include "support/support.h"

#include "backends/backends.h"
#include "core/memory.h"
#include "core/random.h"
#include "index/copies.h"
#include "index/heap.h"
#include "index/plain.h"
#include "metric/check.h"
#include "support/awkward.h"
#include "support/paths.h"

#include <math.h>
#include <stdlib.h>

static const code_path plain = {&fb_backend_plain, "", "", 1};

/* The reference's lists may be longer than k. */
static void assert_lists(const char *input, code_path path, const fb_neighbor *lists, size_t count,
                         size_t k, const fb_neighbor *expected, size_t expected_k)
{
    for (size_t i = 0; i < count * k; i++) {
        const fb_neighbor want = expected[i / k * expected_k + i % k];
        if (fb_neighbor_key(lists[i]) != fb_neighbor_key(want))
            fail_msg("%s, %s %s, k = %zu: entry %zu of list %zu is row %u at %.9g, not %u at %.9g",
                     input, path.kernel, path.route, k, i % k, i / k, lists[i].row,
                     lists[i].distance, want.row, want.distance);
    }
}

/* `ks` ends in 0. */
static void check_nearest(const char *name, fb_matrix rows, fb_matrix queries, const size_t *ks)
{
    size_t most = 0;
    for (const size_t *k = ks; *k; k++)
        most = fb_max_size(most, *k);
    fb_neighbor *expected = must_alloc(queries.rows * most, sizeof *expected);
    fb_neighbor *lists = must_alloc(queries.rows * most, sizeof *lists);
    for (size_t q = 0; q < queries.rows; q++)
        fb_plain_nearest(test_metric, rows, fb_row(queries, q), FB_NO_ROW, most,
                         expected + q * most);
    for (size_t p = 0; p < code_path_count; p++) {
        fb_index *index = build_on_path(code_paths[p], rows);
        for (const size_t *k = ks; *k; k++) {
            memset(lists, 0xee, queries.rows * most * sizeof *lists);
            assert_ok(index->ops->nearest(index, queries, *k, lists, &test_context, &test_error));
            assert_lists(name, code_paths[p], lists, queries.rows, *k, expected, most);
        }
        for (size_t q = p % 9; q < fb_min_size(queries.rows, 100); q += 9) {
            const fb_matrix alone = {fb_row(queries, q), 1, queries.features};
            assert_ok(index->ops->nearest(index, alone, *ks, lists, &test_context, &test_error));
            assert_lists(name, code_paths[p], lists, 1, *ks, expected + q * most, most);
        }
        fb_index_free(index);
    }
    free(expected);
    free(lists);
}

static void nearest_rows(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        assert_ok(fb_check_rows(&fb_metrics[test_metric], input.rows, &input.queries, &test_error));
        check_nearest(input.name, input.rows, input.queries, (size_t[]){1, 5, 70, 0});
        awkward_free(&input);
    }
}

static void long_lists_and_many_queries(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("uniform plus 1000", 5000, 7);
    check_nearest("long lists", input.rows, input.queries, (size_t[]){200, 2049, 5000, 0});
    const fb_matrix few = {input.rows.values, 300, 2},
                    many = {input.rows.values, small_tests() ? 4097 : 65537, 2};
    check_nearest("many queries", few, many, (size_t[]){3, 0});
    awkward_free(&input);
}

/* No integer filter tells rows apart from so far away. Enough such queries share their panels. */
static void many_remote_queries(void **state)
{
    (void)state;
    enum { ROWS = 500, QUERIES = 300, FEATURES = 20 };
    static float values[(ROWS + QUERIES) * FEATURES];
    const size_t near = (size_t)ROWS * FEATURES;
    for (size_t i = 0; i < FB_COUNT(values); i++)
        values[i] = (float)(fb_mix(i) >> 40) * (i < near ? 0x1p-24F : 1);
    check_nearest("remote queries", (fb_matrix){values, ROWS, FEATURES},
                  (fb_matrix){values + near, QUERIES, FEATURES}, (size_t[]){1, 20, 0});
}

static void merge_share(fb_neighbor *heap, const fb_neighbor *list, size_t k)
{
    for (size_t i = 0; i < k; i++) {
        bool repeated = false;
        for (size_t j = 0; j < k; j++)
            repeated |= heap[j].row == list[i].row;
        if (!repeated)
            fb_heap_offer(heap, k, list[i]);
    }
}

static void graph_in_shares(fb_index *index, size_t k, size_t shares, fb_neighbor *merged)
{
    const size_t rows = index->rows.rows;
    fb_neighbor *lists = must_alloc(rows * k, sizeof *lists);
    fb_heap_clear(merged, rows * k);
    for (size_t share = 0; share < shares; share++) {
        assert_ok(index->ops->graph(index, k, (fb_share){share, shares}, lists, &test_context,
                                    &test_error));
        for (size_t row = 0; row < rows; row++)
            merge_share(merged + row * k, lists + row * k, k);
    }
    for (size_t row = 0; row < rows; row++)
        fb_heap_sort(merged + row * k, k);
    free(lists);
}

static void check_graph(awkward_input input)
{
    enum { K = 33, SHORT = 4 };
    const size_t rows = input.rows.rows;
    fb_neighbor *expected = must_alloc(rows * K, sizeof *expected);
    fb_neighbor *lists = must_alloc(rows * K, sizeof *lists);
    for (uint32_t row = 0; row < rows; row++)
        fb_plain_nearest(test_metric, input.rows, fb_row(input.rows, row), row, K,
                         expected + (size_t)row * K);
    for (size_t p = 0; p < code_path_count; p++) {
        fb_index *index = build_on_path(code_paths[p], input.rows);
        assert_ok(index->ops->graph(index, K, (fb_share){0, 1}, lists, &test_context, &test_error));
        assert_lists(input.name, code_paths[p], lists, rows, K, expected, K);
        graph_in_shares(index, SHORT, 3, lists);
        assert_lists(input.name, code_paths[p], lists, rows, SHORT, expected, K);
        fb_index_free(index);
    }
    free(expected);
    free(lists);
}

static void neighbour_graph(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        check_graph(input);
        awkward_free(&input);
    }
}

static void check_copies(awkward_input input, const fb_matrix *queries, size_t k)
{
    const fb_matrix asked = queries ? *queries : input.rows;
    const code_path path = {code_paths->backend, "", "", 3};
    fb_neighbor *expected = must_alloc(asked.rows * k, sizeof *expected);
    fb_neighbor *lists = must_alloc(asked.rows * k, sizeof *lists);
    for (uint32_t q = 0; q < asked.rows; q++)
        fb_plain_nearest(test_metric, input.rows, fb_row(asked, q), queries ? FB_NO_ROW : q, k,
                         expected + q * k);
    const fb_index_options options = {.metric = test_metric, .distinct = true};
    fb_index *index;
    fb_copies copies;
    test_context.threads = path.threads;
    assert_ok(
        fb_index_build(path.backend, input.rows, &options, &index, &test_context, &test_error));
    assert_ok(fb_copies_list(index, &copies, &test_context, &test_error));
    assert_non_null(copies.starts);
    assert_ok(fb_search_with_copies(index, &copies, queries, k, lists, &test_context, &test_error));
    assert_lists(input.name, path, lists, asked.rows, k, expected, k);
    fb_copies_free(&copies);
    fb_index_free(index);
    free(expected);
    free(lists);
}

static void lists_name_the_rows_that_were_left_out(void **state)
{
    (void)state;
    const char *const names[] = {"identical rows", "few distinct rows", "underflowing squares"};
    for (size_t i = 0; i < FB_COUNT(names); i++) {
        awkward_input input = awkward_sized(names[i], 300, 100);
        for (size_t k = 1; k < 300; k *= 17) {
            check_copies(input, NULL, k);
            check_copies(input, &input.queries, k);
        }
        awkward_free(&input);
    }
}

/* An answer is either right, or a true floor from a row that holds no lightest edge. */
static void assert_outside(const char *input, code_path path, const fb_outside_query *query,
                           const fb_neighbor *found, const fb_neighbor *expected)
{
    for (size_t i = 0; i < query->count; i++) {
        const uint32_t component = query->components[query->rows[i]];
        float lightest = query->bounds[component];
        for (size_t j = 0; j < query->count; j++) {
            if (query->components[query->rows[j]] == component)
                lightest = fminf(lightest, expected[j].distance);
        }
        const bool excused = found[i].row == FB_NO_ROW &&
                             (expected[i].distance > lightest || expected[i].row == FB_NO_ROW) &&
                             found[i].distance <= expected[i].distance;
        if (!excused)
            assert_lists(input, path, &found[i], 1, 1, &expected[i], 1);
    }
}

/* A few cost levels, on the scale of the nearest distances, so that they tie and matter. */
static float *make_costs(fb_matrix rows)
{
    float *costs = must_alloc(rows.rows, sizeof *costs);
    fb_neighbor levels[30];
    fb_random random = {rows.rows};
    fb_plain_nearest(test_metric, rows, fb_row(rows, rows.rows / 2), FB_NO_ROW, FB_COUNT(levels),
                     levels);
    for (size_t row = 0; row < rows.rows; row++)
        costs[row] = levels[fb_random_below(&random, fb_min_size(rows.rows, 30))].distance;
    return costs;
}

static void ask_outside(code_path path, fb_matrix rows, fb_outside_query query, const float *costs,
                        fb_neighbor *found)
{
    fb_index *index = build_on_path(path, rows);
    fb_row_costs *built = NULL;
    if (costs)
        assert_ok(index->ops->build_costs(index, costs, &built, &test_context, &test_error));
    query.costs = built;
    assert_ok(index->ops->outside(index, &query, found, &test_context, &test_error));
    fb_row_costs_free(index, built);
    fb_index_free(index);
}

static void check_outside(awkward_input input, uint32_t component_count, size_t most_asked,
                          const float *costs)
{
    const size_t rows = input.rows.rows;
    fb_arena arena = {0};
    uint32_t *components = fb_arena_zero(&arena, rows, sizeof *components);
    uint32_t *asked = fb_arena_zero(&arena, rows, sizeof *asked);
    float *bounds = fb_arena_zero(&arena, rows, sizeof *bounds);
    fb_neighbor *expected = fb_arena_zero(&arena, rows, sizeof *expected);
    fb_neighbor *found = fb_arena_zero(&arena, rows, sizeof *found);
    for (uint32_t row = 0; row < rows; row++) {
        components[row] = row % component_count;
        bounds[row] = INFINITY;
        asked[row] = (uint32_t)rows - 1 - row;
    }
    const fb_outside_query query = {components, bounds, asked, fb_min_size(rows, most_asked), NULL};
    ask_outside(plain, input.rows, query, costs, expected);
    bounds[components[asked[0]]] = expected[0].distance;
    for (size_t p = 0; p < code_path_count; p++) {
        ask_outside(code_paths[p], input.rows, query, costs, found);
        assert_outside(input.name, code_paths[p], &query, found, expected);
    }
    fb_arena_free(&arena);
}

static void nearest_outside_a_component(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        float *costs = make_costs(input.rows);
        check_outside(input, 10, 300, NULL);
        check_outside(input, 3, 100, costs);
        free(costs);
        awkward_free(&input);
    }
}

/* Answers the queries twice: freely, and then each with a group barred. */
static void ask_cheapest(code_path path, awkward_input input, const float *costs,
                         const uint32_t *barred, fb_neighbor *found)
{
    fb_index *index = build_on_path(path, input.rows);
    fb_row_costs *built;
    assert_ok(index->ops->build_costs(index, costs, &built, &test_context, &test_error));
    fb_cheapest_query query = {.queries = input.queries, .costs = built};
    assert_ok(index->ops->cheapest(index, &query, found, &test_context, &test_error));
    query.groups = (const uint32_t *)input.labels;
    query.barred = barred;
    assert_ok(index->ops->cheapest(index, &query, found + input.queries.rows, &test_context,
                                   &test_error));
    fb_row_costs_free(index, built);
    fb_index_free(index);
}

static void check_cheapest(awkward_input input)
{
    const fb_matrix rows = input.rows, queries = input.queries;
    float *costs = make_costs(rows);
    uint32_t *barred = must_alloc(queries.rows, sizeof *barred);
    fb_neighbor *expected = must_alloc(4 * queries.rows, sizeof *expected);
    fb_neighbor *found = expected + 2 * queries.rows;
    for (size_t q = 0; q < queries.rows; q++)
        barred[q] = q % 4 == 1;
    ask_cheapest(plain, input, costs, barred, expected);
    for (size_t q = 0; q < queries.rows; q++)
        expected[q] = fb_plain_cheapest(test_metric, rows, costs, fb_row(queries, q));
    for (size_t p = 0; p < code_path_count; p++) {
        ask_cheapest(code_paths[p], input, costs, barred, found);
        assert_lists(input.name, code_paths[p], found, 2 * queries.rows, 1, expected, 1);
    }
    free(costs);
    free(barred);
    free(expected);
}

static void cheapest_row(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        check_cheapest(input);
        awkward_free(&input);
    }
}

/* The GPU boxes its tiles, and tries its routes on a few rows first, only for this many. */
static void many_rows_that_no_filter_separates(void **state)
{
    (void)state;
    enum { CLUSTERS = 7 };
    const size_t rows = on_gpu ? 16000 : small_tests() ? 800 : 3000;
    awkward_input input = awkward_sized("remote clusters", rows, rows * 9 / 16);
    check_nearest(input.name, input.rows, input.queries, (size_t[]){1, 40, 0});
    check_graph(input);
    check_outside(input, CLUSTERS, input.queries.rows, NULL);
    check_outside(input, CLUSTERS + 1, input.queries.rows, NULL);
    check_cheapest(input);
    awkward_free(&input);
}

static void impossible_input_is_refused(void **state)
{
    (void)state;
    float values[] = {0, 1, 2, 3};
    const fb_matrix rows = {values, 2, 2}, first = {values, 1, 2}, second = {values + 2, 1, 2};
    assert_refused(fb_check_rows(FB_EUCLIDEAN, rows, &(fb_matrix){values, 1, 3}, &test_error),
                   "3 features");
    assert_refused(fb_check_rows(FB_EUCLIDEAN, (fb_matrix){values, 0, 2}, NULL, &test_error),
                   "no rows");
    values[3] = NAN;
    assert_refused(fb_check_rows(FB_EUCLIDEAN, rows, NULL, &test_error), "row 2, feature 2 is NaN");
    values[3] = -INFINITY;
    assert_refused(fb_check_rows(FB_EUCLIDEAN, first, &second, &test_error),
                   "query 1, feature 2 is infinite");
    values[3] = 1e20F;
    assert_refused(fb_check_rows(FB_EUCLIDEAN, rows, NULL, &test_error), "overflow float32");
    assert_refused(fb_check_rows(FB_EUCLIDEAN, first, &second, &test_error), "overflow float32");
    values[1] = 1e20F;
    assert_ok(fb_check_rows(FB_EUCLIDEAN, rows, NULL, &test_error));
}

int main(int argc, char **argv)
{
    if (!find_code_paths(argc, argv))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_rows),
        cmocka_unit_test(long_lists_and_many_queries),
        cmocka_unit_test(many_remote_queries),
        cmocka_unit_test(neighbour_graph),
        cmocka_unit_test(lists_name_the_rows_that_were_left_out),
        cmocka_unit_test(nearest_outside_a_component),
        cmocka_unit_test(cheapest_row),
        cmocka_unit_test(many_rows_that_no_filter_separates),
        cmocka_unit_test(impossible_input_is_refused),
    };
    const struct CMUnitTest for_each_metric[] = {
        cmocka_unit_test(nearest_rows),
        cmocka_unit_test(neighbour_graph),
        cmocka_unit_test(lists_name_the_rows_that_were_left_out),
        cmocka_unit_test(nearest_outside_a_component),
        cmocka_unit_test(cheapest_row),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures + run_under_other_metrics(for_each_metric, FB_COUNT(for_each_metric));
}
