/* Model files, predecessors and margins, on a lattice where distances tie and rows repeat. */
#include "api/libopf.h"
#include "api/model_file.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/random.h"
#include "learners/opf/predecessors.h"
#include "learners/opf/supervised.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 120, FEATURES = 2, CLASSES = 3, QUERIES = 50 };

typedef fb_status model_writer(const fb_model *model, const char *path, fb_error *error);

static fb_matrix fill_lattice(float *values, size_t rows, fb_random *random)
{
    for (size_t i = 0; i < rows * FEATURES; i++)
        values[i] = (float)fb_random_below(random, 15);
    return (fb_matrix){values, rows, FEATURES};
}

/* The classes are stripes, with a few rows labelled at random. */
static fb_model *train_lattice(const char *method, const char *params, uint64_t seed)
{
    fb_random random = {seed};
    float values[ROWS * FEATURES];
    int32_t labels[ROWS];
    const fb_matrix rows = fill_lattice(values, ROWS, &random);
    for (size_t row = 0; row < ROWS; row++) {
        const int32_t stripe = (int32_t)fb_row(rows, row)[0] / 5;
        labels[row] = 1 + (row % 16 ? stripe : (int32_t)fb_random_below(&random, CLASSES));
    }
    fb_model *model;
    assert_ok(fb_train(method, params, rows, labels, &model, &test_error));
    return model;
}

static fb_text bytes_of(const fb_model *model, model_writer *write_model)
{
    char path[] = "/tmp/forestbench-test-XXXXXX";
    close(mkstemp(path));
    fb_text bytes = {0};
    assert_ok(write_model(model, path, &test_error));
    assert_ok(fb_file_read(path, SIZE_MAX, &bytes, &test_error));
    unlink(path);
    return bytes;
}

static fb_text lattice_file(const char *method, const char *params, model_writer *write_model)
{
    fb_model *model = train_lattice(method, params, 1);
    const fb_text bytes = bytes_of(model, write_model);
    fb_model_free(model);
    return bytes;
}

static fb_status parse_only(const char *bytes, size_t length)
{
    fb_model *model;
    const fb_status status = fb_model_parse(bytes, length, &model, &test_error);
    fb_model_free(model);
    return status;
}

/* Parses a copy of the file with other bytes at `offset` and, if asked, a checksum to match. */
static fb_status parse_changed(const fb_text *file, size_t offset, const void *change, size_t size,
                               bool reseal)
{
    char *copy = memcpy(must_alloc(file->length, 1), file->data, file->length);
    memcpy(copy + offset, change, size);
    if (reseal) {
        const size_t body = file->length - SHA256_DIGEST_SIZE;
        struct sha256_ctx hash;
        sha256_init(&hash);
        sha256_update(&hash, body, (uint8_t *)copy);
        fb_hash_finish(&nettle_sha256, &hash, (uint8_t *)copy + body);
    }
    const fb_status status = parse_only(copy, file->length);
    free(copy);
    return status;
}

static void predecessors_are_optimum_paths(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fb_model *model = train_lattice(seed % 2 ? "opf-mst" : "opf-traditional", NULL, seed);
        const fb_forest *forest = fb_trained_forest(&model->trained);
        float costs[ROWS];
        assert_ok(fb_costs_from_predecessors(FB_METRIC_euclidean, model->trained.rows,
                                             forest->predecessors, costs, &test_error));
        assert_memory_equal(costs, forest->costs, sizeof costs);
        for (size_t row = 0; row < ROWS; row++)
            assert_int_equal(forest->predecessors[row] == FB_NO_ROW, forest->prototypes[row]);
        fb_model_free(model);
    }
}

static float cheapest_other_class(const fb_model *model, const float *query, int32_t label)
{
    const fb_trained *trained = &model->trained;
    float least = INFINITY;
    for (size_t row = 0; row < ROWS; row++) {
        const float distance = fb_euclidean(query, fb_row(trained->rows, row), FEATURES);
        if (model->label_values[fb_trained_forest(trained)->labels[row]] != label)
            least = fminf(least, fmaxf(distance, fb_trained_forest(trained)->costs[row]));
    }
    return least;
}

static void margins_match_a_plain_search(void **state)
{
    (void)state;
    for (size_t m = 0; m < fb_method_count; m++) {
        const fb_method *method = &fb_methods[m];
        if (!(method->learner->abilities & FB_HAS_FOREST) ||
            fb_method_start(method, &test_context, NULL) != FB_OK)
            continue;
        fb_model *model = train_lattice(method->info.name, NULL, m);
        float values[QUERIES * FEATURES], costs[QUERIES], margins[QUERIES];
        int32_t labels[QUERIES];
        const fb_matrix queries = fill_lattice(values, QUERIES, &(fb_random){99});
        assert_ok(fb_predict_costs(model, queries, labels, costs, margins, &test_error));
        for (size_t q = 0; q < QUERIES; q++) {
            const float other = cheapest_other_class(model, fb_row(queries, q), labels[q]);
            assert_near(margins[q], other - costs[q], 0);
        }
        fb_model_free(model);
    }
}

static void both_formats_keep_every_prediction(void **state)
{
    (void)state;
    model_writer *const writers[] = {fb_model_save, fb_libopf_model_write};
    for (uint64_t seed = 0; seed < 20; seed++) {
        fb_model *model = train_lattice("opf-traditional", NULL, seed), *copy;
        fb_text file = bytes_of(model, writers[seed % 2]);
        assert_ok(fb_model_parse(file.data, file.length, &copy, &test_error));
        assert_ok(fb_model_restore(copy, &test_context, &test_error));
        float values[QUERIES * FEATURES], costs[2][QUERIES];
        int32_t labels[2][QUERIES];
        const fb_matrix queries = fill_lattice(values, QUERIES, &(fb_random){99});
        assert_ok(fb_predict_costs(model, queries, labels[0], costs[0], NULL, &test_error));
        assert_ok(fb_predict_costs(copy, queries, labels[1], costs[1], NULL, &test_error));
        assert_memory_equal(labels[0], labels[1], sizeof labels[0]);
        assert_memory_equal(costs[0], costs[1], sizeof costs[0]);
        fb_text_free(&file);
        fb_model_free(copy);
        fb_model_free(model);
    }
}

static void the_file_does_not_depend_on_threads(void **state)
{
    (void)state;
    fb_text one = lattice_file("opf-fast", "threads=1", fb_model_save);
    fb_text three = lattice_file("opf-fast", "threads=3", fb_model_save);
    assert_int_equal(one.length, three.length);
    assert_memory_equal(one.data, three.data, one.length);
    fb_text_free(&one);
    fb_text_free(&three);
}

static void any_cut_or_flipped_bit_is_refused(void **state)
{
    (void)state;
    fb_text file = lattice_file("opf-mst", NULL, fb_model_save);
    for (size_t i = 0; i < file.length; i++) {
        const char flipped = (char)(file.data[i] ^ 1 << i % 8);
        assert_refused(parse_changed(&file, i, &flipped, 1, false), "");
        assert_refused(parse_only(file.data, i), i < 8 ? "no model" : "truncated");
    }
    fb_text_free(&file);
}

static void a_sound_checksum_does_not_excuse_bad_contents(void **state)
{
    (void)state;
    fb_text file = lattice_file("opf-mst", NULL, fb_model_save);
    const size_t column = sizeof(float) * ROWS, end = file.length - SHA256_DIGEST_SIZE;
    const struct {
        size_t offset;
        uint32_t word;
        const char *message;
    } faults[] = {
        {8, 2, "format version 2"},
        {12, 2000000000, "header"},
        {16, UINT32_MAX, "header"},
        {28, UINT32_MAX, "header"},
        {32, 0x78787878, "unknown method"},
        {end - 5 * column, fb_float_bits(NAN), "NaN"},
        {end - 4 * column, CLASSES, "a class that has no name"},
        {end - 3 * column, UINT32_MAX, "assigned class"},
        {end - 2 * column, fb_float_bits(-1), "negative"},
        {end - 1 * column, ROWS, "predecessor"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_refused(parse_changed(&file, faults[i].offset, &faults[i].word, 4, true),
                       faults[i].message);
    fb_text_free(&file);
}

static void a_model_cannot_say_where_to_run(void **state)
{
    (void)state;
    fb_text file = lattice_file("knn-mpi", "k=100", fb_model_save);
    const char *saved = memmem(file.data, file.length, "knn-mpik=100", 12);
    assert_non_null(saved);
    /* The parameters grow by two bytes, at the expense of the encoding. */
    const uint32_t longer_params = 7;
    memcpy(file.data + 24, &longer_params, 4);
    file.data[28] = (char)(file.data[28] - 2);
    assert_refused(parse_changed(&file, (size_t)(saved - file.data) + 7, "ranks=2", 7, true),
                   "may not set 'ranks'");
    fb_text_free(&file);
}

static void faulty_libopf_models_are_refused(void **state)
{
    (void)state;
    fb_text file = lattice_file("opf-mst", NULL, fb_libopf_model_write);
    const size_t record = 32;
    const struct {
        size_t offset;
        uint32_t word;
        const char *message;
    } faults[] = {
        {0, 2000000000, "truncated"},
        {16, 5, "another classifier"},
        {record + 8, ROWS, "no row"},
        {record + 8, 0, "no prototype"},
        {record + 16, fb_float_bits(12345), "other distances"},
        {record + 28, fb_float_bits(INFINITY), "infinite"},
        {file.length - 4, ROWS, "each row once"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_refused(parse_changed(&file, faults[i].offset, &faults[i].word, 4, false),
                       faults[i].message);
    assert_refused(parse_only(file.data, file.length - 1), "truncated");
    fb_text_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predecessors_are_optimum_paths),
        cmocka_unit_test(margins_match_a_plain_search),
        cmocka_unit_test(both_formats_keep_every_prediction),
        cmocka_unit_test(the_file_does_not_depend_on_threads),
        cmocka_unit_test(any_cut_or_flipped_bit_is_refused),
        cmocka_unit_test(a_sound_checksum_does_not_excuse_bad_contents),
        cmocka_unit_test(a_model_cannot_say_where_to_run),
        cmocka_unit_test(faulty_libopf_models_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
