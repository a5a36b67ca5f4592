/* Every OPF method against opf-mst, and opf-mst against the definitions. */
#include "support/support.h"

#include "core/memory.h"
#include "graph/spanning_tree.h"
#include "index/plain.h"
#include "learners/opf/margins.h"
#include "learners/opf/supervised.h"
#include "metric/distance.h"
#include "support/awkward.h"
#include "support/paths.h"

#include <math.h>
#include <stdlib.h>

static fb_trained train(const char *name, const code_path *path, fb_matrix rows,
                        const int32_t *labels)
{
    const fb_method *method;
    assert_ok(fb_method_find(name, &method, &test_error));
    fb_params params = fb_params_default();
    params.metric = test_metric;
    if (path) {
        params.threads = path->threads;
        assert_ok(fb_method_set(method, &params, "kernel", path->kernel, &test_error));
        assert_ok(fb_method_set(method, &params, "route", path->route, &test_error));
    }
    fb_trained trained;
    assert_ok(fb_trained_fit(&trained, method, &params, rows, labels, &test_context, &test_error));
    fb_forest_sort(fb_trained_forest(&trained));
    return trained;
}

static const char *fast_method(void)
{
    return on_gpu ? "opf-cuda-fast" : "opf-fast";
}

static const char *published_method(void)
{
    return on_gpu ? "opf-cuda" : "opf-traditional";
}

static void assert_same(const awkward_input *input, const fb_trained *trained, const char *what,
                        const void *value, const void *expected, size_t bytes)
{
    if (memcmp(value, expected, bytes) != 0)
        fail_msg("%s, %s %s: the %s differ", input->name, trained->method->info.name,
                 trained->params.kernel, what);
}

/* Also frees `trained`. */
static void assert_agrees(const awkward_input *input, fb_trained trained, const fb_forest *expected,
                          const fb_neighbor *winners)
{
    const fb_forest *forest = fb_trained_forest(&trained);
    const size_t rows = input->rows.rows, queries = input->queries.rows;
    assert_same(input, &trained, "edges", forest->edges, expected->edges,
                (rows - 1) * sizeof(fb_edge));
    assert_same(input, &trained, "prototypes", forest->prototypes, expected->prototypes, rows);
    assert_same(input, &trained, "costs", forest->costs, expected->costs, rows * sizeof(float));
    if (trained.method->agreement == FB_AGREES_EXACTLY)
        assert_same(input, &trained, "labels", forest->labels, input->labels,
                    rows * sizeof(int32_t));
    fb_neighbor *found = must_alloc(queries, sizeof *found);
    assert_ok(fb_trained_search(&trained, &input->queries, found, &test_context, &test_error));
    assert_same(input, &trained, "winners", found, winners, queries * sizeof *found);
    free(found);
    fb_trained_free(&trained);
}

static void check_all_methods(const awkward_input *input)
{
    fb_trained reference = train("opf-mst", NULL, input->rows, input->labels);
    const fb_forest *forest = fb_trained_forest(&reference);
    fb_neighbor *winners = must_alloc(input->queries.rows, sizeof *winners);
    for (size_t q = 0; q < input->queries.rows; q++)
        winners[q] =
            fb_plain_cheapest(test_metric, input->rows, forest->costs, fb_row(input->queries, q));
    for (size_t p = 0; p < code_path_count; p++)
        assert_agrees(input, train(fast_method(), &code_paths[p], input->rows, input->labels),
                      forest, winners);
    assert_agrees(input, train(published_method(), NULL, input->rows, input->labels), forest,
                  winners);
    assert_agrees(input, reference, forest, winners);
    free(winners);
}

static void awkward_inputs(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        check_all_methods(&input);
        awkward_free(&input);
    }
}

/* A few seconds even under compute-sanitizer, where the published method's launches are slow. */
static void small_awkward_inputs(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        input.rows.rows = fb_min_size(input.rows.rows, 3 + 5 * which);
        check_all_methods(&input);
        awkward_free(&input);
    }
}

/* Enough rows for the GPU to try its routes on a few first. */
static void many_rows_that_no_filter_separates(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("remote clusters", on_gpu ? 12000 : 4000, 2500);
    check_all_methods(&input);
    awkward_free(&input);
}

/* Enough rows for many tiles, and for boxes to exclude most of them. */
static void many_rows_of_few_features(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("small clusters", on_gpu ? 9000 : 1500, 300);
    check_all_methods(&input);
    awkward_free(&input);
}

static void assert_margins(const awkward_input *input, const fb_trained *trained)
{
    const fb_matrix rows = input->rows, queries = input->queries;
    const float *costs = fb_trained_forest(trained)->costs;
    fb_neighbor *winners = must_alloc(queries.rows, sizeof *winners);
    int32_t *labels = must_alloc(queries.rows, sizeof *labels);
    float *margins = must_alloc(queries.rows, sizeof *margins);
    assert_ok(fb_predict_with_margins(trained, queries, winners, labels, margins, &test_context,
                                      &test_error));
    for (size_t q = 0; q < queries.rows; q++) {
        const float *query = fb_row(queries, q);
        const fb_neighbor winner = fb_plain_cheapest(test_metric, rows, costs, query);
        float rival = INFINITY;
        for (size_t row = 0; row < rows.rows; row++) {
            if (input->labels[row] != input->labels[winner.row])
                rival =
                    fminf(rival, fmaxf(costs[row], fb_distance_to(test_metric, rows, query, row)));
        }
        rival -= winner.distance;
        assert_same(input, trained, "winners", &winners[q], &winner, sizeof winner);
        assert_same(input, trained, "margins", &margins[q], &rival, sizeof rival);
        assert_int_equal(labels[q], input->labels[winner.row]);
    }
    free(winners);
    free(labels);
    free(margins);
}

/* With few classes a rival is far, and with many it is among the nearest rows. */
static void margins_with_few_classes_and_with_many(void **state)
{
    (void)state;
    const char *const names[] = {"small clusters", "sparse bits", "few distinct rows",
                                 "integer lattice", "two rows"};
    for (size_t i = 0; i < 3 * FB_COUNT(names); i++) {
        awkward_input input = awkward_sized(names[i / 3], i / 3 == 4 ? 2 : 600, 300);
        for (size_t row = 0; i % 3 && row < input.rows.rows; row++)
            input.labels[row] = (int32_t)(i % 3 == 1 ? row * 7 / 5 % 2 : row % 97);
        fb_trained trained =
            train(fast_method(), &code_paths[i % code_path_count], input.rows, input.labels);
        assert_margins(&input, &trained);
        fb_trained_free(&trained);
        awkward_free(&input);
    }
}

/* A model file may give them any costs. */
static void identical_rows_with_different_costs(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("few distinct rows", 600, 300);
    fb_trained trained = train(fast_method(), NULL, input.rows, input.labels);
    assert_ok(fb_trained_restore(&trained, &test_context, &test_error));
    assert_non_null(trained.index->original);
    assert_margins(&input, &trained);
    for (size_t row = 0; row < input.rows.rows; row++)
        fb_trained_forest(&trained)->costs[row] = 0.1F * (float)(row * 5 % 7);
    assert_ok(fb_trained_restore(&trained, &test_context, &test_error));
    assert_margins(&input, &trained);
    fb_trained_free(&trained);
    awkward_free(&input);
}

static void costs_spread_from_all_prototypes_at_once(void **state)
{
    (void)state;
    const float values[] = {0, 2, 3, 8, 10}, costs[] = {0, 0, 1, 0, 0};
    int32_t labels[] = {1, 0, 0, 0, 1};
    const awkward_input input = {"five points", {values, 5, 1}, {values, 5, 1}, labels};
    fb_trained trained = train("opf-mst", NULL, input.rows, labels);
    assert_memory_equal(fb_trained_forest(&trained)->costs, costs, sizeof costs);
    assert_memory_equal(fb_trained_forest(&trained)->prototypes, "\1\1\0\1\1", 5);
    fb_trained_free(&trained);
    check_all_methods(&input);
}

static void the_tree_is_not_that_of_the_neighbour_graph(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("two lines and a point", 81, 0);
    fb_trained trained = train(fast_method(), NULL, input.rows, input.labels);
    double weight = 0;
    for (size_t i = 0; i + 1 < input.rows.rows; i++)
        weight += sqrt((double)fb_trained_forest(&trained)->edges[i].distance);
    assert_near(weight, 6.062, 1e-3);

    /* The same from the host's Boruvka over the plain back end. */
    fb_forest plain;
    fb_index *index = build_on_path((code_path){&fb_backend_plain, "", "", 1}, input.rows);
    fb_index_ops without_prim = *index->ops;
    without_prim.spanning_tree = NULL;
    index->ops = &without_prim;
    assert_ok(fb_forest_init(&plain, input.rows.rows, &test_error));
    assert_ok(fb_spanning_tree(index, NULL, plain.edges, &test_context, &test_error));
    fb_forest_sort(&plain);
    assert_memory_equal(plain.edges, fb_trained_forest(&trained)->edges, 80 * sizeof(fb_edge));
    fb_index_free(index);
    fb_forest_free(&plain);
    fb_trained_free(&trained);
    awkward_free(&input);
}

static void one_class_has_no_prototypes(void **state)
{
    (void)state;
    const float values[] = {0, 5, 9}, query = 100;
    const int32_t labels[] = {2, 2, 2};
    const char *const names[] = {"opf-mst", published_method(), fast_method()};
    for (size_t i = 0; i < FB_COUNT(names); i++) {
        fb_trained trained = train(names[i], NULL, (fb_matrix){values, 3, 1}, labels);
        fb_neighbor winner;
        int32_t label = -1;
        assert_memory_equal(fb_trained_forest(&trained)->prototypes, "\0\0\0", 3);
        assert_ok(fb_trained_predict(&trained, (fb_matrix){&query, 1, 1}, &winner, &label,
                                     &test_context, &test_error));
        assert_int_equal(label, 2);
        assert_refused(fb_trained_predict(&trained, (fb_matrix){values, 1, 3}, &winner, &label,
                                          &test_context, &test_error),
                       "3 features");
        fb_trained_free(&trained);
    }
}

int main(int argc, char **argv)
{
    if (!find_code_paths(argc, argv))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_awkward_inputs),
        cmocka_unit_test(awkward_inputs),
        cmocka_unit_test(many_rows_that_no_filter_separates),
        cmocka_unit_test(margins_with_few_classes_and_with_many),
        cmocka_unit_test(identical_rows_with_different_costs),
        cmocka_unit_test(costs_spread_from_all_prototypes_at_once),
        cmocka_unit_test(the_tree_is_not_that_of_the_neighbour_graph),
        cmocka_unit_test(one_class_has_no_prototypes),
    };
    const struct CMUnitTest for_each_metric[] = {
        cmocka_unit_test(awkward_inputs),
        cmocka_unit_test(many_rows_of_few_features),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures + run_under_other_metrics(for_each_metric, FB_COUNT(for_each_metric));
}
