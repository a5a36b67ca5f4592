/* Every learner on the tuned engine against the plain one, and margins and scores against their
 * definitions. */
#include "support/support.h"

#include "backends/backends.h"
#include "core/memory.h"
#include "core/random.h"
#include "graph/reachability.h"
#include "graph/sort_edges.h"
#include "index/plain.h"
#include "learners/opf/margins.h"
#include "learners/opf/supervised.h"
#include "metric/distance.h"
#include "support/awkward.h"
#include "support/paths.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *pairs[8]; /* names and values */
} settings;

static const settings family[] = {
    {{"learner", "supervised"}},
    {{"learner", "knn", "evaluation_percent", "30", "k_max", "6"}},
    {{"learner", "semi", "labelled_percent", "25"}},
    {{"learner", "semi-anchored", "labelled_percent", "25"}},
    {{"learner", "agglomerative", "evaluation_percent", "40"}},
    {{"learner", "learn", "evaluation_percent", "40", "seed", "7"}},
    {{"learner", "prune", "evaluation_percent", "40", "max_loss", "0.05"}},
    {{"algorithm", "opf", "k_max", "9"}},
    {{"algorithm", "opf", "k_max", "9", "height", "0.1"}},
    {{"algorithm", "hdbscan", "min_cluster_size", "4"}},
    {{"algorithm", "hdbscan", "min_cluster_size", "3", "min_samples", "40"}},
    {{"algorithm", "single", "clusters", "7"}},
};

enum { LEAST_ROWS = 50, MOST_QUERIES = 60 };

static fb_trained fit(const char *name, const code_path *path, const settings *chosen,
                      fb_metric_id metric, const awkward_input *input)
{
    const fb_method *method;
    assert_ok(fb_method_find(name, &method, &test_error));
    fb_params params = fb_params_default();
    params.metric = metric;
    for (const char *const *pair = chosen->pairs; *pair; pair += 2)
        assert_ok(fb_method_set(method, &params, pair[0], pair[1], &test_error));
    if (path) {
        params.threads = path->threads;
        assert_ok(fb_method_set(method, &params, "kernel", path->kernel, &test_error));
        assert_ok(fb_method_set(method, &params, "route", path->route, &test_error));
    }
    fb_trained trained;
    assert_ok(fb_trained_fit(&trained, method, &params, input->rows, input->labels, &test_context,
                             &test_error));
    return trained;
}

typedef struct {
    fb_neighbor *found;
    int32_t *labels;
    float *scores, *margins;
} answers;

static answers answer(const fb_trained *trained, fb_matrix queries)
{
    const answers out = {must_alloc(queries.rows * fb_trained_width(trained), sizeof(fb_neighbor)),
                         must_alloc(queries.rows, sizeof(int32_t)),
                         must_alloc(queries.rows * trained->classes, sizeof(float)),
                         must_alloc(queries.rows, sizeof(float))};
    assert_ok(
        fb_trained_predict(trained, queries, out.found, out.labels, &test_context, &test_error));
    assert_ok(fb_trained_score(trained, queries, out.found, out.labels, out.scores, &test_context,
                               &test_error));
    if (fb_trained_can(trained, FB_HAS_FOREST))
        assert_ok(fb_predict_with_margins(trained, queries, out.found, out.labels, out.margins,
                                          &test_context, &test_error));
    return out;
}

static void free_answers(answers given)
{
    free(given.found);
    free(given.labels);
    free(given.scores);
    free(given.margins);
}

static void assert_scores_rank(const float *scores, size_t classes, int32_t label)
{
    double sum = 0;
    for (size_t c = 0; c < classes; c++) {
        assert_true(scores[c] >= 0 && ((int32_t)c == label || scores[c] < scores[label]));
        sum += scores[c];
    }
    assert_near(sum, 1, 1e-6);
}

static void assert_costs_define(const fb_trained *trained, const float *query, int32_t label,
                                const float *scores, float margin)
{
    const fb_forest *forest = fb_trained_forest(trained);
    float *least = must_alloc(trained->classes, sizeof *least), rival = INFINITY;
    for (size_t c = 0; c < trained->classes; c++)
        least[c] = INFINITY;
    for (size_t row = 0; row < forest->rows; row++) {
        const float distance = fb_distance_to(trained->params.metric, trained->rows, query, row);
        const int32_t own = forest->labels[row];
        least[own] = fminf(least[own], fmaxf(distance, forest->costs[row]));
        rival = own == label ? rival : fminf(rival, least[own]);
    }
    assert_true(margin == rival - least[label]);
    for (size_t c = 0; c < trained->classes; c++)
        assert_near(scores[c] / scores[label],
                    least[c] == least[label] ? 1 : least[label] / least[c], 1e-6);
    free(least);
}

#define assert_same(ours, theirs, count)                                                           \
    if (memcmp((ours), (theirs), (count) * sizeof *(ours)) != 0)                                   \
    fail_msg("%s, %s, %s %s %s: %s differs", input->name, fast->learner->name,                     \
             fb_metric_name(fast->params.metric), fast->params.kernel, fast->params.route, #ours)

static void assert_same_answers(const awkward_input *input, const fb_trained *fast,
                                const fb_trained *plain)
{
    fb_matrix queries = input->queries;
    queries.rows = fb_min_size(queries.rows, MOST_QUERIES);
    const answers ours = answer(fast, queries), theirs = answer(plain, queries);
    assert_same(ours.labels, theirs.labels, queries.rows);
    assert_same(ours.margins, theirs.margins, queries.rows);
    assert_same(ours.scores, theirs.scores, queries.rows * plain->classes);
    for (size_t q = 0; q < queries.rows; q++) {
        const float *scores = ours.scores + q * fast->classes;
        assert_scores_rank(scores, fast->classes, ours.labels[q]);
        if (fb_trained_can(fast, FB_HAS_FOREST))
            assert_costs_define(fast, fb_row(queries, q), ours.labels[q], scores, ours.margins[q]);
    }
    free_answers(ours);
    free_answers(theirs);
}

static void assert_same_result(const awkward_input *input, const fb_trained *fast,
                               const fb_trained *plain)
{
    const size_t rows = plain->rows.rows;
    assert_same(&fast->rows.rows, &rows, 1);
    assert_same(fast->labels, plain->labels, rows);
    assert_string_equal(fast->report.summary, plain->report.summary);
    if (plain->own.strengths)
        assert_same(fast->own.strengths, plain->own.strengths, rows);
    for (size_t row = 0; fast->own.origins && row < rows; row++)
        assert_same(fb_row(fast->rows, row), fb_row(input->rows, plain->own.origins[row]),
                    input->rows.features);
    if (plain->learner->predictor)
        assert_same_answers(input, fast, plain);
}

/* Each learner meets each input on one path, and the paths take turns. */
static void check_family(const awkward_input *input, fb_metric_id metric, size_t turn)
{
    for (size_t i = 0; i < FB_COUNT(family); i++) {
        const code_path *path = &code_paths[(turn + i) % code_path_count];
        fb_trained plain = fit("opf-mst", NULL, &family[i], metric, input);
        fb_trained fast =
            fit(on_gpu ? "opf-cuda-fast" : "opf-fast", metric == FB_METRIC_euclidean ? path : NULL,
                &family[i], metric, input);
        assert_same_result(input, &fast, &plain);
        fb_trained_free(&plain);
        fb_trained_free(&fast);
    }
}

static void awkward_inputs(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        input.rows.rows = fb_min_size(input.rows.rows, on_gpu ? 700 : 200);
        if (input.rows.rows >= LEAST_ROWS)
            check_family(&input, FB_METRIC_euclidean, which);
        awkward_free(&input);
    }
}

/* Small whole numbers: every metric takes them, and they tie and repeat under other labels. */
static void every_metric(void **state)
{
    (void)state;
    enum { ROWS = 240, FEATURES = 4 };
    static float values[(ROWS + MOST_QUERIES) * FEATURES];
    static int32_t labels[ROWS];
    fb_random random = {5};
    for (size_t i = 0; i < FB_COUNT(values); i++)
        values[i] = (float)(1 + fb_random_below(&random, 4));
    for (size_t row = 0; row < ROWS; row++)
        labels[row] = row % 47 == 0 ? 5 : (int32_t)values[row * FEATURES] - (row % 11 == 0);
    const awkward_input input = {"whole numbers",
                                 {values, ROWS, FEATURES},
                                 {values + (size_t)ROWS * FEATURES, MOST_QUERIES, FEATURES},
                                 labels};
    for (int metric = 0; metric < FB_METRIC_precomputed; metric++)
        check_family(&input, (fb_metric_id)metric, (size_t)metric);
}

static fb_edge *reachability_tree(code_path path, fb_matrix rows, size_t samples)
{
    fb_index_options options = {.distinct = true};
    snprintf(options.kernel, sizeof options.kernel, "%s", path.kernel);
    snprintf(options.route, sizeof options.route, "%s", path.route);
    fb_index *index;
    fb_edge *edges = must_alloc(rows.rows, sizeof *edges);
    test_context.threads = path.threads;
    assert_ok(fb_index_build(path.backend, rows, &options, &index, &test_context, &test_error));
    assert_ok(fb_reachability_tree(index, samples, edges, &test_context, &test_error));
    fb_sort_edges(edges, rows.rows - 1, fb_context_threads(&test_context));
    fb_index_free(index);
    return edges;
}

static void reachability_trees_have_the_same_edges(void **state)
{
    (void)state;
    for (size_t which = 0; which < awkward_count; which++) {
        awkward_input input = awkward_make(which);
        const size_t rows = input.rows.rows = fb_min_size(input.rows.rows, on_gpu ? 3000 : 400);
        const size_t samples[] = {2, 7, 300, rows};
        for (size_t i = 0; i < FB_COUNT(samples); i++) {
            if (samples[i] > rows || samples[i] > 400)
                continue;
            const code_path path = code_paths[(which + i) % code_path_count];
            fb_edge *fast = reachability_tree(path, input.rows, samples[i]);
            fb_edge *plain = reachability_tree((code_path){&fb_backend_plain, "", "", 1},
                                               input.rows, samples[i]);
            if (memcmp(fast, plain, (rows - 1) * sizeof *fast) != 0)
                fail_msg("%s, %zu samples, %s %s: the trees differ", input.name, samples[i],
                         path.kernel, path.route);
            free(fast);
            free(plain);
        }
        awkward_free(&input);
    }
}

int main(int argc, char **argv)
{
    if (!find_code_paths(argc, argv))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_inputs),
        cmocka_unit_test(every_metric),
        cmocka_unit_test(reachability_trees_have_the_same_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
