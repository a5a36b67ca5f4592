/* A program written for 0.1.0. It sees that release's header, and runs on today's shared library,
 * so a changed signature, structure or status number fails here. Do not adapt it to a change. */
#include "0.1.0/forestbench.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const float values[] = {0, 0, 1, 0, 5, 5, 7, 5}, asked[] = {1, 1, 5, 3};
static const int32_t labels[] = {-4, -4, 9, 9};
static const fb_matrix rows = {values, 4, 2}, queries = {asked, 2, 2};

static void every_method_classifies(void **state)
{
    (void)state;
    static const char *const methods[][2] = {
        {"opf-traditional", NULL},
        {"opf-mst", ""},
        {"opf-fast", "threads=2 kernel=portable"},
        {"knn-mpi", "k=3"},
        {"knn-fast", "k=1 threads=1"},
        {"rsfk-cpu", "k=1 trees=2 leaf_size=16 explore=0 seed=5"},
    };
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        fb_model *model;
        int32_t predicted[2];
        assert_int_equal(fb_train(methods[i][0], methods[i][1], rows, labels, &model, NULL), FB_OK);
        assert_int_equal(fb_model_features(model), 2);
        assert_int_equal(fb_predict(model, queries, predicted, NULL), FB_OK);
        assert_memory_equal(predicted, ((int32_t[]){-4, 9}), sizeof predicted);
        fb_model_free(model);
    }
}

static void a_saved_model_gives_costs_and_margins(void **state)
{
    (void)state;
    const char *path = "released-program.model";
    fb_model *model;
    assert_int_equal(fb_train("opf-fast", NULL, rows, labels, &model, NULL), FB_OK);
    assert_int_equal(fb_model_save(model, path, NULL), FB_OK);
    fb_model_free(model);
    assert_int_equal(fb_model_load(path, "opf-mst", NULL, &model, NULL), FB_OK);
    remove(path);
    int32_t predicted[2];
    float costs[2], margins[2];
    assert_int_equal(fb_predict_costs(model, queries, predicted, costs, margins, NULL), FB_OK);
    assert_memory_equal(costs, ((float[]){1, 4}), sizeof costs);
    assert_memory_equal(margins, ((float[]){31, 21}), sizeof margins);
    fb_model_free(model);
}

static void a_stored_model_spells_its_labels(void **state)
{
    (void)state;
    fb_model *model;
    assert_int_equal(fb_model_load(RELEASED "/models/opf-zscore.model", NULL, NULL, &model, NULL),
                     FB_OK);
    assert_int_equal(fb_model_features(model), 6);
    assert_string_equal(fb_model_label_name(model, 1), "elm");
    assert_null(fb_model_label_name(model, 3));
    fb_model_free(model);
}

static void neighbours_have_squared_distances(void **state)
{
    (void)state;
    fb_neighbor found[4];
    assert_int_equal(fb_neighbors("knn-fast", NULL, rows, &queries, 2, found, NULL), FB_OK);
    assert_memory_equal(found, ((fb_neighbor[]){{1, 1}, {0, 2}, {2, 4}, {3, 8}}), sizeof found);
    assert_int_equal(fb_neighbors("knn-mpi", NULL, rows, NULL, 1, found, NULL), FB_OK);
    assert_memory_equal(found, ((fb_neighbor[]){{1, 1}, {0, 1}, {3, 4}, {2, 4}}), sizeof found);
}

static void errors_keep_their_numbers_and_size(void **state)
{
    (void)state;
    struct {
        fb_error error;
        char after[64];
    } guarded = {0};
    char long_name[4096] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    fb_model *model;
    assert_int_equal(fb_train(long_name, NULL, rows, labels, &model, &guarded.error), FB_INVALID);
    assert_null(model);
    assert_int_equal(guarded.error.status, FB_INVALID);
    assert_in_range(strlen(guarded.error.message), 1, sizeof guarded.error.message - 1);
    assert_memory_equal(guarded.after, (char[64]){0}, sizeof guarded.after);

    assert_int_equal(fb_train("opf-mst", NULL, rows, labels, &model, NULL), FB_OK);
    assert_int_equal(fb_model_save(model, "/dev/null/model", NULL), FB_IO);
    fb_model_free(model);
    fb_model_free(NULL);
    assert_non_null(strchr(fb_version(), '.'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_classifies),
        cmocka_unit_test(a_saved_model_gives_costs_and_margins),
        cmocka_unit_test(a_stored_model_spells_its_labels),
        cmocka_unit_test(neighbours_have_squared_distances),
        cmocka_unit_test(errors_keep_their_numbers_and_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
