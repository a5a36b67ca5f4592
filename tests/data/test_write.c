/* What is written is recognised, and read back with the same bits, whatever its shape. */
#include "support/support.h"

#include "core/memory.h"
#include "core/random.h"
#include "data/sources/load.h"
#include "data/write/write.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ROWS = 60, MOST_FEATURES = 6, CLASSES = 3, TRIALS = 120 };

static char folder[FB_DATA_PATH_SIZE];

/* Any finite bits, or small whole numbers, which a reader could take for a header or for ids. */
static float draw_value(fb_random *random, bool whole)
{
    const uint32_t bits = (uint32_t)fb_random_next(random);
    float value;
    memcpy(&value, &bits, sizeof value);
    return whole ? (float)(bits % 4) : isfinite(value) ? value : -0.0f;
}

static void check_round_trip(const fb_dataset *written, const char *format)
{
    char path[sizeof folder + 32];
    fb_dataset read;
    snprintf(path, sizeof path, "%s/rows.%s", folder, format);
    assert_ok(fb_dataset_write(written, path, format, &test_error));
    assert_ok(fb_data_load_path(path, &read, &test_error));
    unlink(path);
    if (read.rows != written->rows || read.features != written->features)
        fail_msg("%s: %zu x %zu came back as %zu x %zu", format, written->rows, written->features,
                 read.rows, read.features);
    assert_memory_equal(read.values, written->values, read.rows * read.features * sizeof(float));
    assert_int_equal(read.labels != NULL, written->labels != NULL);
    for (size_t i = 0; read.labels && written->labels && i < read.rows; i++)
        assert_string_equal(read.class_names[read.labels[i]],
                            written->class_names[written->labels[i]]);
    fb_dataset_free(&read);
}

static void check_format(const char *format, char **class_names, bool only_whole)
{
    float values[MOST_ROWS * MOST_FEATURES];
    int32_t labels[MOST_ROWS];
    fb_random random = {1};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const fb_dataset dataset = {.rows = 1 + fb_random_below(&random, trial % 3 ? 4 : MOST_ROWS),
                                    .features = 1 + fb_random_below(&random, MOST_FEATURES),
                                    .values = values,
                                    .labels = class_names ? labels : NULL,
                                    .classes = class_names ? CLASSES : 0,
                                    .class_names = class_names};
        for (size_t i = 0; i < FB_COUNT(values); i++)
            values[i] = draw_value(&random, only_whole || trial % 2);
        for (size_t i = 0; i < FB_COUNT(labels); i++)
            labels[i] = (int32_t)fb_random_below(&random, CLASSES);
        check_round_trip(&dataset, format);
    }
}

static void labelled_rows_come_back(void **state)
{
    (void)state;
    const char *const formats[] = {"csv", "tsv", "libsvm", "libopf", "libopf-text", "npy"};
    for (size_t i = 0; i < FB_COUNT(formats); i++)
        check_format(formats[i], (char *[]){"1", "2", "7"}, false);
}

static void unlabelled_rows_come_back(void **state)
{
    (void)state;
    const char *const formats[] = {"csv", "tsv", "libsvm", "libopf", "libopf-text", "fvecs"};
    for (size_t i = 0; i < FB_COUNT(formats); i++)
        check_format(formats[i], NULL, false);
    check_format("ivecs", NULL, true);
    check_format("bvecs", NULL, true);
}

static void awkward_labels_come_back(void **state)
{
    (void)state;
    check_format("csv", (char *[]){"a, \"b\"; c", "NA", "=1+1"}, false);
    check_format("tsv", (char *[]){"# 1", "são", "+1"}, false);
}

static void values_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    char path[sizeof folder + 32];
    const fb_dataset dataset = {.rows = 2, .features = 1, .values = (float[]){256, 0.5f}};
    snprintf(path, sizeof path, "%s/rows", folder);
    assert_refused(fb_dataset_write(&dataset, path, "bvecs", &test_error), "256 of row 1");
    assert_refused(fb_dataset_write(&dataset, path, "ivecs", &test_error), "0.5 of row 2");
    assert_int_equal(access(path, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labelled_rows_come_back),
        cmocka_unit_test(unlabelled_rows_come_back),
        cmocka_unit_test(awkward_labels_come_back),
        cmocka_unit_test(values_that_do_not_fit_are_refused),
    };
    const char *scratch = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/forestbench-test-XXXXXX", scratch ? scratch : P_tmpdir);
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
