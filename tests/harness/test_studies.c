/* What every study must do, tried on one small cell of each. */
#include "harness/plan/cells.h"
#include "harness/plan/plan.h"
#include "studies/shared_input.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

#define BLOBS "[dataset.a]\ngenerate = blobs\nrows = 60\nfeatures = 3\n"

/* A new study needs a line here. */
static const char *const configs[][2] = {
    {"splits", "methods = opf-mst\ntrain_percent = 50\n" BLOBS},
    {"splits", "methods = knn-fast\ntrain_percent = 50\n" BLOBS},
    {"splits", "methods = opf-fast\ntrain_percent = 50\nlearner = knn\n" BLOBS},
    {"clustering", "methods = opf-fast\n" BLOBS},
    {"scaling", "methods = opf-fast\n" BLOBS},
    {"knn", "methods = knn-mpi\nqueries = 5\nk = 3\n" BLOBS},
    {"recall", "methods = rsfk-cpu\nk = 3\n" BLOBS},
    {"recall-scaling", "methods = knn-fast\nk = 3\nsizes = 40\n" BLOBS},
    {"haar", "methods = haar-fast\nframes = 1\nstages = 2\n"
             "[dataset.a]\ngenerate = scene\nwidth = 48\nheight = 48\n"},
    {"ranking", "methods = rank-plain\npopulation = 4\ngenerations = 2\nqueries = 3\n"
                "[dataset.a]\ngenerate = planted\n"},
};

static void assert_poison_shows(const fb_study *study, const fb_cell *cell)
{
    void *state = must_alloc(1, study->state_size);
    memset(state, 0, study->state_size);
    study->poison(state);
    assert_ok(study->prepare(state, cell, &test_error));
    study->poison(state);
    fb_outcome sound = {0}, poisoned = {0};
    assert_ok(study->measure(state, cell, &sound, &test_error));
    assert_ok(study->check(state, cell, &sound, &test_error));
    assert_string_equal(sound.wrong, "");

    study->poison(state);
    assert_ok(study->check(state, cell, &poisoned, &test_error));
    if (!*poisoned.wrong)
        fail_msg("the %s study accepts an answer that was left from the last run", study->name);
    study->release(state);
    free(state);
}

static void try_config(const char *name, const char *rest)
{
    fb_text text = {0};
    fb_text_printf(&text, "[experiment]\nstudy = %s\n%s", name, rest);
    fb_config config;
    static fb_plan plan;
    assert_ok(fb_config_parse(&config, text.data, text.length, "x.ini", &test_error));
    assert_ok(fb_plan_make(&plan, &config, (fb_shard){1, 1}, &test_error));
    fb_shared_input data;
    fb_shared_input_view view;
    assert_ok(fb_shared_input_load(&data, plan.study, &plan.inputs[0].source, &test_error));
    assert_ok(fb_shared_input_map(&view, data.file, &data.layout, &test_error));
    fb_context context = {0};
    fb_cell cell = fb_plan_cell(&plan, &plan.cells[0]);
    memcpy(cell.parts, view.parts, sizeof cell.parts);
    cell.context = &context;
    assert_poison_shows(plan.study, &cell);
    fb_context_close(&context);
    fb_shared_input_unmap(&view);
    fb_shared_input_close(&data);
    fb_plan_free(&plan);
    fb_config_free(&config);
    fb_text_free(&text);
}

static void every_study_poisons_its_answer(void **state)
{
    (void)state;
    for (size_t s = 0; s < fb_study_count; s++) {
        size_t tried = 0;
        for (size_t i = 0; i < FB_COUNT(configs); i++) {
            if (strcmp(configs[i][0], fb_studies[s]->name) == 0 && ++tried)
                try_config(configs[i][0], configs[i][1]);
        }
        if (tried == 0)
            fail_msg("the %s study has no config in this test", fb_studies[s]->name);
    }
}

static void every_listed_measure_is_a_labelled_column(void **state)
{
    (void)state;
    for (size_t s = 0; s < fb_study_count; s++) {
        const fb_presentation view = fb_study_presentation(fb_studies[s]);
        assert_null(view.measures[FB_MAX_MEASURES - 1].column);
        for (const fb_measure *measure = view.measures; measure->column; measure++)
            assert_non_null(measure->label);
        size_t columns = 0;
        while (fb_studies[s]->columns[columns].name)
            columns++;
        assert_in_range(columns, 1, FB_STUDY_COLUMNS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_study_poisons_its_answer),
        cmocka_unit_test(every_listed_measure_is_a_labelled_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
