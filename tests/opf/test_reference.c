/* The fast methods on the papers' data at full size, against an independent implementation. */
#include "support/support.h"

#include "data/sources/load.h"
#include "data/split.h"
#include "learners/opf/supervised.h"
#include "support/paths.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRAIN_ROWS, TEST_ROWS, WEIGHT, PROTOTYPES, COSTS, ERRORS, FIGURES };

/* The figures of the table row that starts with the set's name. */
static void read_expected(const char *name, double figures[FIGURES])
{
    FILE *table = fopen(shared_path("data/REFERENCE.md"), "r");
    assert_non_null(table);
    char line[512] = "", start[64];
    const size_t length = (size_t)snprintf(start, sizeof start, "| %s |", name);
    while (strncmp(line, start, length) != 0)
        assert_non_null(fgets(line, sizeof line, table));
    fclose(table);
    char *next = line + length;
    for (size_t i = 0; i < FIGURES; i++, next += 2) {
        figures[i] = strtod(next, &next);
        assert_memory_equal(next, " |", 2);
    }
}

static void load_split(const char *name, fb_dataset *train, fb_dataset *test)
{
    fb_data_options options = fb_data_options_default();
    if (strcmp(name, "covtype") == 0)
        assert_ok(fb_data_set(&options, "stride", "4", &test_error));
    fb_dataset all;
    fb_split split;
    assert_int_equal(setenv("FORESTBENCH_DATA", shared_path("data"), 1), 0);
    assert_ok(fb_data_resolve(&options, name, NULL, &test_error));
    assert_ok(fb_data_load(&options, &all, &test_error));
    assert_ok(fb_split_every(&all, 10, &split, &test_error));
    assert_ok(fb_split_apply(&all, &split, train, test, &test_error));
    fb_split_free(&split);
    fb_dataset_free(&all);
}

static void measure(const char *kernel, const fb_dataset *train, const fb_dataset *test,
                    double figures[FIGURES])
{
    const fb_method *method;
    fb_params params = fb_params_default();
    assert_ok(fb_method_find(on_gpu ? "opf-cuda-fast" : "opf-fast", &method, &test_error));
    assert_ok(fb_method_set(method, &params, "kernel", kernel, &test_error));
    fb_trained trained;
    fb_neighbor *winners = must_alloc(test->rows, sizeof *winners);
    int32_t *labels = must_alloc(test->rows, sizeof *labels);
    assert_ok(fb_trained_fit(&trained, method, &params, fb_dataset_matrix(train), train->labels,
                             &test_context, &test_error));
    assert_ok(fb_trained_predict(&trained, fb_dataset_matrix(test), winners, labels, &test_context,
                                 &test_error));
    figures[TRAIN_ROWS] = (double)train->rows;
    figures[TEST_ROWS] = (double)test->rows;
    for (size_t row = 0; row < train->rows; row++) {
        figures[WEIGHT] += row > 0 ? fb_trained_forest(&trained)->edges[row - 1].distance : 0;
        figures[PROTOTYPES] += fb_trained_forest(&trained)->prototypes[row];
        figures[COSTS] += fb_trained_forest(&trained)->costs[row];
    }
    for (size_t row = 0; row < test->rows; row++)
        figures[ERRORS] += labels[row] != test->labels[row];
    fb_trained_free(&trained);
    free(winners);
    free(labels);
}

/* Every GPU path, and the CPU's best: its slowest would take minutes. */
static void check_set(void **state)
{
    double expected[FIGURES];
    read_expected(*state, expected);
    fb_dataset train, test;
    load_split(*state, &train, &test);
    for (size_t p = 0; p < (on_gpu ? code_path_count : 1); p++) {
        double figures[FIGURES] = {0};
        measure(code_paths[p].kernel, &train, &test, figures);
        for (size_t i = 0; i < FIGURES; i++)
            assert_near(figures[i], expected[i], 1e-10 * expected[i]);
    }
    fb_dataset_free(&train);
    fb_dataset_free(&test);
}

#define SET(name)                                                                                  \
    {                                                                                              \
        name, check_set, NULL, NULL, name                                                          \
    }

int main(int argc, char **argv)
{
    if (!find_code_paths(argc, argv))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {SET("letter"),       SET("mushrooms"), SET("poker"),
                                       SET("salinas-crop"), SET("ijcnn1"),    SET("connect-4"),
                                       SET("covtype"),      SET("mnist")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
