/* A GPU with little memory: work runs in pieces, or is refused with the size that it needs. */
#include "support/support.h"

#include "learners/opf/supervised.h"
#include "support/awkward.h"
#include "support/paths.h"

#include <stdlib.h>

enum { CARD_BYTES = 48 << 20 };

static fb_status fit(const char *name, const awkward_input *input, fb_trained *trained,
                     fb_context *context)
{
    const fb_method *method;
    const fb_params params = fb_params_default();
    assert_ok(fb_method_find(name, &method, &test_error));
    return fb_trained_fit(trained, method, &params, input->rows, input->labels, context,
                          &test_error);
}

static void check_in_pieces(const char *name)
{
    enum { ROWS = 40000, QUERIES = 200000 };
    awkward_input input = awkward_sized(name, ROWS, QUERIES);
    const char *const methods[] = {"opf-fast", "opf-cuda-fast"};
    fb_trained trained[2];
    fb_neighbor *winners = must_alloc(2 * (size_t)QUERIES, sizeof *winners);
    for (size_t i = 0; i < 2; i++) {
        assert_ok(fit(methods[i], &input, &trained[i], &test_context));
        assert_ok(fb_trained_search(&trained[i], &input.queries, winners + i * QUERIES,
                                    &test_context, &test_error));
        fb_forest_sort(fb_trained_forest(&trained[i]));
    }
    assert_in_range(test_context.trace.gpu_bytes, 1, CARD_BYTES);
    assert_memory_equal(fb_trained_forest(&trained[0])->edges,
                        fb_trained_forest(&trained[1])->edges, (ROWS - 1) * sizeof(fb_edge));
    assert_memory_equal(winners, winners + QUERIES, QUERIES * sizeof *winners);
    fb_trained_free(&trained[0]);
    fb_trained_free(&trained[1]);
    free(winners);
    awkward_free(&input);
}

static void work_runs_in_pieces(void **state)
{
    (void)state;
    check_in_pieces("uniform plus 1000");
    check_in_pieces("remote clusters");
}

static void rows_that_cannot_fit_are_refused(void **state)
{
    (void)state;
    awkward_input input = awkward_sized("uniform plus 1000", 400000, 0);
    fb_trained trained;
    check_status(fit("opf-cuda-fast", &input, &trained, &test_context), FB_NO_MEMORY,
                 "needs 187 MiB of GPU memory", __FILE__, __LINE__);
    awkward_free(&input);
}

int main(void)
{
    if (setenv("FORESTBENCH_GPU_MEMORY", "48", 1) != 0)
        return EXIT_FAILURE;
    if (!find_code_paths(2, (char *[]){"", "gpu"}))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_that_cannot_fit_are_refused),
                                       cmocka_unit_test(work_runs_in_pieces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
