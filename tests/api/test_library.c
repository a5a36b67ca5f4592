/* The public API, through the shared library. */
#include "forestbench.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The costs are 0, 0, 1, 0, 0. */
static const float line_values[] = {0, 2, 3, 8, 10};
static const int32_t line_labels[] = {7, -1, -1, -1, 7};
static const fb_matrix line = {line_values, 5, 1};

static const float query_values[] = {-1, 3.5F, 9.5F};
static const fb_matrix queries = {query_values, 3, 1};

static void assert_predicts(fb_model *model, int32_t first, int32_t second, int32_t third)
{
    int32_t labels[3];
    assert_ok(fb_predict(model, queries, labels, &test_error));
    assert_memory_equal(labels, ((int32_t[]){first, second, third}), sizeof labels);
}

static void labels_come_back_as_they_were_given(void **state)
{
    (void)state;
    fb_model *model;
    assert_ok(fb_train("opf-fast", "threads=2", line, line_labels, &model, &test_error));
    assert_predicts(model, 7, -1, 7);
    assert_int_equal(fb_model_features(model), 1);
    assert_string_equal(fb_model_label_name(model, -1), "-1");
    assert_null(fb_model_label_name(model, 0));
    fb_model_free(model);
}

static void the_model_keeps_its_own_rows(void **state)
{
    (void)state;
    float values[] = {0, 10};
    int32_t labels[] = {1, 2};
    fb_model *model;
    assert_ok(fb_train("opf-mst", NULL, (fb_matrix){values, 2, 1}, labels, &model, &test_error));
    values[0] = 20;
    labels[1] = 0;
    assert_predicts(model, 1, 1, 2);
    fb_model_free(model);
}

static void costs_and_margins_are_squared_distances(void **state)
{
    (void)state;
    fb_model *model;
    int32_t labels[3];
    float costs[3], margins[3];
    assert_ok(fb_train("opf-fast", NULL, line, line_labels, &model, &test_error));
    assert_ok(fb_predict_costs(model, queries, labels, costs, margins, &test_error));
    assert_memory_equal(costs, ((float[]){1, 1, 0.25F}), sizeof costs);
    assert_memory_equal(margins, ((float[]){8, 11.25F, 2}), sizeof margins);
    fb_model_free(model);
}

static void one_class_wins_by_an_infinite_margin(void **state)
{
    (void)state;
    fb_model *model;
    int32_t labels[3];
    float margins[3];
    assert_ok(fb_train("opf-fast", NULL, line, (int32_t[5]){0}, &model, &test_error));
    assert_ok(fb_predict_costs(model, queries, labels, NULL, margins, &test_error));
    assert_int_equal(labels[2], 0);
    assert_true(margins[2] == INFINITY);
    fb_model_free(model);
}

static void a_saved_model_keeps_its_parameters(void **state)
{
    (void)state;
    char path[] = "/tmp/forestbench-test-XXXXXX";
    close(mkstemp(path));
    fb_model *model;
    assert_ok(fb_train("knn-mpi", "k=3", line, line_labels, &model, &test_error));
    assert_ok(fb_model_save(model, path, &test_error));
    fb_model_free(model);

    assert_ok(fb_model_load(path, "knn-fast", NULL, &model, &test_error));
    assert_predicts(model, -1, -1, -1);
    fb_model_free(model);
    assert_ok(fb_model_load(path, NULL, "k=1", &model, &test_error));
    assert_predicts(model, 7, -1, 7);
    fb_model_free(model);
    assert_refused(fb_model_load(path, "opf-mst", NULL, &model, &test_error), "cannot use a model");
    assert_null(model);
    unlink(path);
}

static void neighbors_are_found_for_queries_and_as_a_graph(void **state)
{
    (void)state;
    fb_neighbor found[6];
    assert_ok(fb_neighbors("knn-fast", NULL, line, &queries, 2, found, &test_error));
    const fb_neighbor nearest[] = {{0, 1}, {1, 9}, {2, 0.25F}, {1, 2.25F}, {4, 0.25F}, {3, 2.25F}};
    assert_memory_equal(found, nearest, sizeof nearest);
    assert_ok(fb_neighbors("knn-fast", NULL, line, NULL, 1, found, &test_error));
    const fb_neighbor graph[] = {{1, 4}, {2, 1}, {1, 1}, {4, 4}, {3, 4}};
    assert_memory_equal(found, graph, sizeof graph);
}

static void bad_training_is_refused(void **state)
{
    (void)state;
    fb_model *model;
    fb_error *error = &test_error;
    const fb_matrix with_nan = {(float[]){0, NAN}, 2, 1}, vast = {(float[]){-1e20F, 1e20F}, 2, 1};
    assert_refused(fb_train("opf-fsat", NULL, line, line_labels, &model, error), "'opf-fast'");
    assert_refused(fb_train("opf-fast", "k=3", line, line_labels, &model, error), "'k'");
    assert_refused(fb_train("knn-mpi", "3", line, line_labels, &model, error), "NAME=VALUE");
    assert_refused(fb_train("knn-mpi", "k=6", line, line_labels, &model, error), "5 rows");
    assert_refused(fb_train("knn-mpi", "ranks=2", line, line_labels, &model, error), "one process");
    assert_refused(fb_train("opf-fast", NULL, with_nan, line_labels, &model, error), "NaN");
    assert_refused(fb_train("opf-fast", NULL, vast, line_labels, &model, error), "overflow");
    assert_refused(fb_train("opf-fast", NULL, line, NULL, &model, error), "labels");
    assert_int_equal(fb_train(NULL, NULL, line, line_labels, &model, NULL), FB_INVALID);
    assert_null(model);
}

static void bad_queries_are_refused(void **state)
{
    (void)state;
    fb_model *model;
    fb_error *error = &test_error;
    int32_t labels[3];
    float costs[3];
    fb_neighbor found[25];
    const fb_matrix wide = {query_values, 1, 3}, infinite = {(float[]){INFINITY}, 1, 1};
    assert_ok(fb_train("knn-mpi", NULL, line, line_labels, &model, error));
    assert_refused(fb_predict(model, wide, labels, error), "3 features");
    assert_refused(fb_predict(model, infinite, labels, error), "infinite");
    assert_refused(fb_predict_costs(model, queries, labels, costs, NULL, error), "only OPF");
    fb_model_free(model);
    assert_refused(fb_neighbors("opf-mst", NULL, line, NULL, 1, found, error), "classifier");
    assert_refused(fb_neighbors("knn-mpi", NULL, line, NULL, 0, found, error), "at least 1");
    assert_refused(fb_neighbors("knn-mpi", NULL, line, NULL, 5, found, error), "4 other rows");
    assert_refused(fb_neighbors("knn-mpi", "k=2", line, NULL, 1, found, error), "another k");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_come_back_as_they_were_given),
        cmocka_unit_test(the_model_keeps_its_own_rows),
        cmocka_unit_test(costs_and_margins_are_squared_distances),
        cmocka_unit_test(one_class_wins_by_an_infinite_margin),
        cmocka_unit_test(a_saved_model_keeps_its_parameters),
        cmocka_unit_test(neighbors_are_found_for_queries_and_as_a_graph),
        cmocka_unit_test(bad_training_is_refused),
        cmocka_unit_test(bad_queries_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
