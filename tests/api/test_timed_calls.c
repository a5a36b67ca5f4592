/* The calls that the studies time do all the work of the library's, and keep nothing between cells.
 * Each test covers every method that can run here. */
#include "support/support.h"

#include "api/model.h"
#include "api/public/contexts.h"
#include "core/memory.h"
#include "learners/opf/supervised.h"
#include "support/awkward.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 1500, QUERIES = 1100 };

typedef void method_test(const fb_method *method, awkward_input input);

static void for_each_method(method_test *test)
{
    for (size_t m = 0; m < fb_method_count; m++) {
        const fb_status status = fb_method_start(&fb_methods[m], &test_context, &test_error);
        if (status == FB_UNAVAILABLE && !getenv("FORESTBENCH_REQUIRE_GPU"))
            continue;
        assert_ok(status);
        awkward_input input = awkward_sized("remote clusters", ROWS, QUERIES);
        test(&fb_methods[m], input);
        awkward_free(&input);
    }
}

static fb_status fit(const fb_method *method, awkward_input input, fb_trained *trained,
                     fb_context *context)
{
    const fb_params params = fb_params_default();
    fb_context_take_trace(context);
    return fb_trained_fit(trained, method, &params, input.rows, input.labels, context, &test_error);
}

static bool has_phase(const fb_trace *trace, const char *name)
{
    for (size_t i = 0; i < trace->phase_count; i++) {
        if (strcmp(trace->phases[i].name, name) == 0)
            return true;
    }
    return false;
}

static void compare_with_library(const fb_method *method, awkward_input input)
{
    fb_trained timed;
    assert_ok(fit(method, input, &timed, &test_context));
    fb_model *model;
    fb_context_take_trace(fb_thread_context());
    assert_ok(fb_train(method->info.name, NULL, input.rows, input.labels, &model, &test_error));

    const fb_trace *library = &fb_thread_context()->trace;
    assert_true(has_phase(library, "check"));
    assert_int_equal(library->phase_count, test_context.trace.phase_count);
    for (size_t i = 0; i < library->phase_count; i++)
        assert_true(has_phase(&test_context.trace, library->phases[i].name));

    /* All that a model file holds is there when the timed call returns. */
    const fb_model_codec *file = &timed.learner->predictor->file;
    fb_word_array ours[FB_CODEC_ARRAYS], saved[FB_CODEC_ARRAYS];
    const size_t count = file->list_arrays ? file->list_arrays(&timed, ours) : 0;
    for (size_t i = 0; i < count; i++) {
        file->list_arrays(&model->trained, saved);
        assert_memory_equal(ours[i].words, saved[i].words, 4 * saved[i].count);
    }
    fb_model_free(model);
    fb_trained_free(&timed);

    ((float *)input.rows.values)[7] = NAN;
    assert_refused(fit(method, input, &timed, &test_context), "is NaN");
}

static void training_covers_all_of_fb_train(void **state)
{
    (void)state;
    for_each_method(compare_with_library);
}

static fb_trace search(const fb_method *method, awkward_input input, fb_neighbor *found,
                       fb_context *context)
{
    fb_trained trained;
    assert_ok(fit(method, input, &trained, context));
    fb_context_take_trace(context);
    assert_ok(fb_trained_search(&trained, &input.queries, found, context, &test_error));
    fb_trained_free(&trained);
    return context->trace;
}

static void look_for_building(const fb_method *method, awkward_input input)
{
    fb_neighbor found[QUERIES];
    const fb_trace trace = search(method, input, found, &test_context);
    const char *const building[] = {"check", "index", "tree", "trees", "costs", "predecessors"};
    for (size_t i = 0; i < FB_COUNT(building); i++)
        assert_false(has_phase(&trace, building[i]));
}

static void prediction_builds_nothing(void **state)
{
    (void)state;
    for_each_method(look_for_building);
}

/* Like a worker, it refills one buffer, so a cache keyed by address or size would be found out. */
static void change_rows_in_place(const fb_method *method, awkward_input input)
{
    fb_neighbor first[QUERIES], second[QUERIES], afresh[QUERIES];
    search(method, input, first, &test_context);
    float *values = (float *)input.rows.values;
    for (size_t i = 0; i < ROWS * input.rows.features; i++)
        values[i] += (float)(i % 5);
    search(method, input, second, &test_context);
    fb_context unused = {0};
    search(method, input, afresh, &unused);
    fb_context_close(&unused);
    assert_memory_not_equal(first, second, sizeof first);
    assert_memory_equal(second, afresh, sizeof second);
}

static void nothing_survives_from_one_cell_to_the_next(void **state)
{
    (void)state;
    for_each_method(change_rows_in_place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(training_covers_all_of_fb_train),
        cmocka_unit_test(prediction_builds_nothing),
        cmocka_unit_test(nothing_survives_from_one_cell_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
