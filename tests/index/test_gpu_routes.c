/* The GPU's routes on enough rows for every stage of them, and the paths that it finds in a tree.
 */
#include "support/support.h"

#include "backends/gpu/gpu.h"
#include "core/memory.h"
#include "core/random.h"
#include "graph/sort_edges.h"
#include "graph/spanning_tree.h"
#include "index/plain.h"
#include "learners/opf/forest.h"
#include "support/paths.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 40000, MOST_K = 40, CHECKED_ONE_IN = 397 };

typedef float value_change(fb_random *random, size_t row, size_t feature, float value);

static float unchanged(fb_random *random, size_t row, size_t feature, float value)
{
    (void)random, (void)row, (void)feature;
    return value;
}

/* Too large for half precision beside the rest, so that rows are clamped, some to one point. */
static float wild_values(fb_random *random, size_t row, size_t feature, float value)
{
    return row % 970 == 0 && feature < 2 ? 1e9F * (float)(1 + fb_random_below(random, 9)) : value;
}

static float missing_values(fb_random *random, size_t row, size_t feature, float value)
{
    (void)row, (void)feature;
    return fb_random_below(random, 100) == 0 ? -9999 : value;
}

static float many_ties(fb_random *random, size_t row, size_t feature, float value)
{
    (void)random, (void)row, (void)feature;
    return roundf(value / 2);
}

/* Three groups too far apart for half precision to resolve any, and a few rows between them. */
static float codes(fb_random *random, size_t row, size_t feature, float value)
{
    (void)random;
    return feature != 1 ? value : 1e6F * (row % 1000 == 999 ? 0.5F : (float)(row % 3));
}

/* Thirty tight clusters, which share tiles, among as many scattered rows. */
static float near_copies(fb_random *random, size_t row, size_t feature, float value)
{
    fb_random centre = {fb_seed_for(row % 60, feature)};
    return row % 2 ? value : (float)(fb_random_normal(&centre) + 1e-4 * fb_random_normal(random));
}

static float underflowing_copies(fb_random *random, size_t row, size_t feature, float value)
{
    return 1e-18F * near_copies(random, row, feature, value);
}

/* On a line the triangle inequality is an equality, so only rounding separates it from an error. */
static float on_a_line(fb_random *random, size_t row, size_t feature, float value)
{
    (void)random, (void)value;
    return 0.37F * (float)(row * 7919 % ROWS * (feature + 1));
}

/* Five causes behind all features, and a little noise: so the leading axes exclude most pairs. */
static fb_matrix make_rows(size_t features, value_change *change)
{
    enum { CAUSES = 5 };
    float *values = must_alloc(ROWS * features, sizeof *values);
    fb_random random = {features};
    for (size_t row = 0; row < ROWS; row++) {
        double causes[CAUSES];
        for (size_t c = 0; c < CAUSES; c++)
            causes[c] = fb_random_normal(&random);
        for (size_t f = 0; f < features; f++) {
            const double sum =
                causes[f % CAUSES] + causes[f / CAUSES % CAUSES] + 0.05 * fb_random_normal(&random);
            values[row * features + f] = change(&random, row, f, (float)sum);
        }
    }
    return (fb_matrix){values, ROWS, features};
}

static void check_graph(const fb_index *index, fb_matrix rows, size_t k, const char *route)
{
    fb_neighbor *lists = must_alloc(ROWS, k * sizeof *lists), expected[MOST_K];
    test_context.trace = (fb_trace){0};
    assert_ok(index->ops->graph(index, k, (fb_share){0, 1}, lists, &test_context, &test_error));
    if (!strstr(test_context.trace.path, route))
        fail_msg("%s was forced, but %s ran", route, test_context.trace.path);
    for (uint32_t row = 0; row < ROWS; row += CHECKED_ONE_IN) {
        fb_plain_nearest(test_metric, rows, fb_row(rows, row), row, k, expected);
        if (memcmp(lists + row * k, expected, k * sizeof *expected) != 0)
            fail_msg("%s, %zu features: the list of row %u differs", route, rows.features, row);
    }
    free(lists);
}

static fb_edge *sorted_tree(const fb_index *index)
{
    fb_edge *edges = must_alloc(ROWS, sizeof *edges);
    assert_ok(fb_spanning_tree(index, NULL, edges, &test_context, &test_error));
    fb_sort_edges(edges, ROWS - 1, fb_context_threads(&test_context));
    return edges;
}

/* The plain loops check a sample of the lists, and the unfiltered route's tree all of the others'.
 */
static void check_routes(size_t features, value_change *change)
{
    const fb_matrix rows = make_rows(features, change);
    fb_index *index = build_on_path((code_path){&fb_backend_cuda, "", "unfiltered", 2}, rows);
    fb_edge *expected = sorted_tree(index);
    fb_index_free(index);
    for (const char *const *route = fb_gpu_route_names; *route; route++) {
        if (strcmp(*route, "islands") == 0 && change != codes)
            continue;
        index = build_on_path((code_path){&fb_backend_cuda, "", *route, 2}, rows);
        check_graph(index, rows, 12, *route);
        fb_edge *edges = sorted_tree(index);
        assert_memory_equal(edges, expected, (ROWS - 1) * sizeof *edges);
        free(edges);
        fb_index_free(index);
    }
    free(expected);
    free((void *)rows.values);
}

static void each_route_runs_and_is_exact(void **state)
{
    (void)state;
    check_routes(3, unchanged);
    check_routes(70, unchanged);
    check_routes(300, unchanged);
    check_routes(30, wild_values);
    check_routes(30, missing_values);
    check_routes(30, many_ties);
    check_routes(30, codes);
    check_routes(30, near_copies);
    check_routes(30, underflowing_copies);
    check_routes(3, on_a_line);
}

/* From just outside the rows to where float32 no longer tells them apart. */
static void far_queries_stay_with_the_filter(void **state)
{
    (void)state;
    enum { FEATURES = 30, QUERIES = 200, K = 3 };
    const fb_matrix rows = make_rows(FEATURES, unchanged);
    fb_index *index = build_on_path((code_path){&fb_backend_cuda, "", "sure", 2}, rows);
    for (int shift = 3; shift < 10000000; shift *= 3) {
        static float values[QUERIES * FEATURES];
        static fb_neighbor lists[QUERIES * K], expected[K];
        for (size_t i = 0; i < FB_COUNT(values); i++)
            values[i] = rows.values[i] + (float)(i % FEATURES <= i / FEATURES ? shift : 0);
        const fb_matrix queries = {values, QUERIES, FEATURES};
        assert_ok(index->ops->nearest(index, queries, K, lists, &test_context, &test_error));
        if (shift < 1000)
            assert_null(strstr(test_context.trace.path, "unfiltered"));
        for (size_t query = 0; query < QUERIES; query++) {
            fb_plain_nearest(test_metric, rows, fb_row(queries, query), FB_NO_ROW, K, expected);
            assert_memory_equal(lists + query * K, expected, sizeof expected);
        }
    }
    fb_index_free(index);
    free((void *)rows.values);
}

static void every_metric_may_measure_each_pair_once(void **state)
{
    (void)state;
    const fb_matrix rows = make_rows(30, many_ties);
    for (size_t i = 0; i < ROWS * rows.features; i++)
        ((float *)rows.values)[i] += 10;
    for (const fb_metric *metric = FB_EUCLIDEAN; metric < FB_PRECOMPUTED; metric++) {
        test_metric = metric->id;
        fb_index *index = build_on_path((code_path){&fb_backend_cuda, "", "mirrored", 2}, rows);
        check_graph(index, rows, 1, "mirrored");
        check_graph(index, rows, 40, "mirrored");
        fb_index_free(index);
    }
    test_metric = FB_METRIC_euclidean;
    free((void *)rows.values);
}

/* Each row hangs on one of the `reach` rows before it, by one of `weights` distances. */
static void check_paths(size_t rows, size_t reach, size_t weights, size_t marked_one_in)
{
    const float value = 0;
    fb_index *index = build_on_path(code_paths[0], (fb_matrix){&value, 1, 1});
    fb_forest host, gpu;
    assert_ok(fb_forest_init(&host, rows, &test_error));
    assert_ok(fb_forest_init(&gpu, rows, &test_error));
    fb_random random = {rows + reach};
    int32_t *labels = gpu.labels;
    for (uint32_t row = 0; row < rows; row++) {
        labels[row] = fb_random_below(&random, marked_one_in) == 0;
        if (row > 0)
            host.edges[row - 1] = (fb_edge){
                (float)fb_random_below(&random, weights),
                row - 1 - (uint32_t)fb_random_below(&random, fb_min_size(row, reach)), row};
    }
    assert_ok(fb_forest_propagate(&host, labels, &test_context, &test_error));
    const fb_boundary_paths paths = {rows,           host.edges, labels,
                                     gpu.prototypes, gpu.costs,  gpu.predecessors};
    assert_ok(index->ops->boundary_paths(&paths, &test_context, &test_error));
    assert_memory_equal(gpu.prototypes, host.prototypes, rows);
    assert_memory_equal(gpu.costs, host.costs, rows * sizeof *gpu.costs);
    assert_memory_equal(gpu.predecessors, host.predecessors, rows * sizeof *gpu.predecessors);
    fb_forest_free(&host);
    fb_forest_free(&gpu);
    fb_index_free(index);
}

static void paths_are_those_of_the_host(void **state)
{
    (void)state;
    const size_t sizes[] = {2, 3, 257, 100000};
    for (size_t i = 0; i < FB_COUNT(sizes); i++) {
        for (size_t reach = 1; reach < 1000000; reach *= 70) {
            check_paths(sizes[i], reach, 1000000, 2);
            check_paths(sizes[i], reach, 3, 50);
            check_paths(sizes[i], reach, 1, 30000);
            check_paths(sizes[i], reach, 1000, 1);
        }
    }
}

int main(void)
{
    if (!find_code_paths(2, (char *[]){"", "gpu"}))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(paths_are_those_of_the_host),
                                       cmocka_unit_test(each_route_runs_and_is_exact),
                                       cmocka_unit_test(far_queries_stay_with_the_filter),
                                       cmocka_unit_test(every_metric_may_measure_each_pair_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
