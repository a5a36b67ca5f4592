/* The public index, learners, clusters and trees, on rows whose answers are worked out by hand. */
#include "forestbench.h"
#include "support/support.h"

#include <stdlib.h>

static const float line_values[] = {0, 2, 3, 8, 10};
static const int32_t line_labels[] = {7, -1, -1, -1, 7};
static const fb_matrix line = {line_values, 5, 1};

static const float query_values[] = {-1, 3.5F, 9.5F};
static const fb_matrix queries = {query_values, 3, 1};

static const fb_matrix groups = {(const float[]){0, 1, 3, 100, 101, 103, 500}, 7, 1};

static fb_error *const error = &test_error;

#define assert_items(array, type, ...)                                                             \
    assert_memory_equal((array), ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))

static void an_index_serves_any_k_and_its_metric(void **state)
{
    (void)state;
    fb_knn_index *index;
    fb_neighbor found[25];
    assert_ok(
        fb_knn_build("knn-fast", "metric=manhattan", line, FB_COPY_ROWS, &index, NULL, error));
    assert_ptr_not_equal(fb_knn_rows(index).values, line_values);
    assert_ok(fb_knn_search(index, &queries, 1, found, NULL, error));
    assert_items(found, fb_neighbor, {0, 1}, {2, 0.5F}, {4, 0.5F});
    assert_ok(fb_knn_search(index, &queries, 5, found, NULL, error));
    assert_items(found, fb_neighbor, {0, 1}, {1, 3}, {2, 4}, {3, 9}, {4, 11});
    assert_ok(fb_knn_search(index, NULL, 1, found, NULL, error));
    assert_items(found, fb_neighbor, {1, 2}, {2, 1}, {1, 1}, {4, 2}, {3, 2});
    assert_refused(fb_knn_search(index, &queries, 6, found, NULL, error), "5 rows");
    assert_refused(fb_knn_search(index, &queries, 0, found, NULL, error), "at least 1");
    fb_knn_free(index);

    assert_ok(fb_knn_build("rsfk-cpu", "k=2", line, FB_BORROW_ROWS, &index, NULL, error));
    assert_ptr_equal(fb_knn_rows(index).values, line_values);
    assert_ok(fb_knn_search(index, &queries, 2, found, NULL, error));
    assert_items(found, fb_neighbor, {0, 1}, {1, 9});
    assert_refused(fb_knn_search(index, &queries, 3, found, NULL, error), "k");
    fb_knn_free(index);
    assert_refused(fb_knn_build("opf-fast", NULL, line, FB_COPY_ROWS, &index, NULL, error), "kNN");
    assert_null(index);
}

static void classes_may_have_names_and_have_scores(void **state)
{
    (void)state;
    fb_training data = {line, (int32_t[]){1, 0, 0, 0, 1}, FB_BORROW_ROWS,
                        .class_names = (const char *[]){"inner", "outer", NULL}};
    fb_model *model;
    int32_t classes[3];
    float scores[6];
    assert_ok(fb_fit("knn-fast", "k=4", &data, &model, NULL, error));
    assert_ok(fb_classify(model, queries, &(fb_answers){.scores = scores}, NULL, error));
    assert_items(scores, float, 0.75F, 0.25F, 0.75F, 0.25F, 0.75F, 0.25F);
    assert_ok(fb_classify(model, queries, &(fb_answers){.classes = classes}, NULL, error));
    assert_items(classes, int32_t, 0, 0, 0);
    assert_string_equal(fb_model_label_name(model, 1), "outer");
    const fb_model_info info = fb_model_describe(model);
    assert_string_equal(info.params, "k=4");
    assert_ptr_equal(info.rows.values, line_values);
    fb_model_free(model);

    data.labels = line_labels;
    assert_refused(fb_fit("knn-fast", NULL, &data, &model, NULL, error), "label 7 has none");
}

static void learners_get_their_further_rows(void **state)
{
    (void)state;
    fb_model *model;
    int32_t labels[3];
    const fb_training evaluated = {line, line_labels, .evaluation = queries,
                                   .evaluation_labels = (int32_t[]){7, -1, 4}};
    assert_ok(fb_fit("opf-fast", "learner=agglomerative", &evaluated, &model, NULL, error));
    assert_int_equal(fb_model_describe(model).rows.rows, 6);
    assert_ok(fb_predict(model, queries, labels, error));
    assert_items(labels, int32_t, 7, -1, 4);
    fb_model_free(model);

    const fb_training partly = {{(float[]){0, 103}, 2, 1}, line_labels, .unlabelled = groups};
    assert_ok(fb_fit("opf-fast", "learner=semi-anchored", &partly, &model, NULL, error));
    assert_items(fb_model_describe(model).row_classes, int32_t, 1, 0, 1, 1, 1, 0, 0, 0, 0);
    fb_model_free(model);
    assert_refused(fb_fit("opf-fast", NULL, &partly, &model, NULL, error), "takes no unlabelled");
    assert_refused(fb_train("opf-fast", "algorithm=opf", line, line_labels, &model, error),
                   "fb_cluster");
}

static void rows_are_clustered(void **state)
{
    (void)state;
    fb_model *model;
    int32_t found[7];
    assert_ok(fb_cluster("opf-fast", "algorithm=single clusters=3", groups, FB_COPY_ROWS, found,
                         NULL, NULL, error));
    assert_items(found, int32_t, 0, 0, 0, 1, 1, 1, 2);
    assert_ok(fb_cluster("opf-fast", "algorithm=hdbscan min_cluster_size=3", groups, FB_COPY_ROWS,
                         found, &model, NULL, error));
    assert_items(found, int32_t, 0, 0, 0, 1, 1, 1, -1);
    assert_near(fb_model_describe(model).strengths[6], 0, 0);
    assert_refused(fb_predict(model, queries, found, error), "no model");
    fb_model_free(model);

    const fb_matrix two = {groups.values, 6, 1}, near_each = {(float[]){102, 2}, 2, 1};
    assert_ok(fb_cluster("opf-fast", "algorithm=opf k_max=2", two, FB_COPY_ROWS, found, &model,
                         NULL, error));
    assert_ok(fb_predict(model, near_each, found, error));
    assert_items(found, int32_t, 1, 0);
    fb_model_free(model);
    assert_refused(fb_cluster("opf-fast", NULL, two, FB_COPY_ROWS, found, &model, NULL, error),
                   "algorithm");
}

static void the_tree_comes_as_edges_and_as_a_linkage(void **state)
{
    (void)state;
    fb_edge edges[4];
    double linkage[16];
    assert_ok(fb_tree("opf-fast", NULL, line, edges, NULL, NULL, error));
    assert_items(edges, fb_edge, {1, 1, 2}, {4, 0, 1}, {4, 3, 4}, {25, 2, 3});
    assert_ok(fb_tree("opf-mst", NULL, line, NULL, linkage, NULL, error));
    assert_items(linkage, double, 1, 2, 1, 2, 0, 5, 2, 3, 3, 4, 2, 2, 6, 7, 5, 5);
    assert_refused(fb_tree("knn-fast", NULL, line, edges, NULL, NULL, error), "no trees");
}

static void a_model_travels_as_bytes(void **state)
{
    (void)state;
    fb_model *model, *copy;
    size_t length = 0;
    int32_t labels[3];
    assert_ok(fb_train("opf-fast", NULL, line, line_labels, &model, error));
    assert_ok(fb_model_to_bytes(model, NULL, &length, error));
    char *bytes = must_alloc(length, 1);
    assert_refused(fb_model_to_bytes(model, bytes, &(size_t){length - 1}, error), "room");
    assert_ok(fb_model_to_bytes(model, bytes, &length, error));
    fb_model_free(model);
    assert_ok(fb_model_from_bytes(bytes, length, "opf-mst", NULL, &copy, NULL, error));
    assert_ok(fb_predict(copy, queries, labels, error));
    assert_items(labels, int32_t, 7, -1, 7);
    fb_model_free(copy);
    assert_refused(fb_model_from_bytes(bytes, length - 1, NULL, NULL, &copy, NULL, error),
                   "damaged");
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_serves_any_k_and_its_metric),
        cmocka_unit_test(classes_may_have_names_and_have_scores),
        cmocka_unit_test(learners_get_their_further_rows),
        cmocka_unit_test(rows_are_clustered),
        cmocka_unit_test(the_tree_comes_as_edges_and_as_a_linkage),
        cmocka_unit_test(a_model_travels_as_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
