/* From a config's text to its cells. */
#include "harness/plan/cells.h"
#include "harness/plan/plan.h"
#include "harness/run/estimate.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

#define BLOBS "[dataset.a]\ngenerate = blobs\n"
#define MST "[experiment]\nmethods = opf-mst\n"

static fb_config config;
static fb_plan plan;

static int clean_up(void **state)
{
    (void)state;
    fb_plan_free(&plan);
    fb_config_free(&config);
    return 0;
}

static fb_status make_part(const char *text, const char *assignment, fb_shard shard)
{
    clean_up(NULL);
    FB_TRY(fb_config_parse(&config, text, strlen(text), "x.ini", &test_error));
    if (assignment)
        FB_TRY(fb_config_set(&config, assignment, &test_error));
    return fb_plan_make(&plan, &config, shard, &test_error);
}

static fb_status make(const char *text, const char *assignment)
{
    return make_part(text, assignment, (fb_shard){1, 1});
}

static void assert_shares(const char *assignment, const char *expected)
{
    assert_ok(make(MST BLOBS, assignment));
    char shares[200] = "";
    for (size_t i = 0; i < plan.inputs[0].points.count; i++)
        fb_add_word(shares, sizeof shares, "%g", plan.inputs[0].points.items[i].axes[0]);
    assert_string_equal(shares, expected);
}

static void lists_and_ranges_expand(void **state)
{
    (void)state;
    assert_shares(NULL, "10 20 30 40 50 60 70 80 90");
    assert_shares("experiment.train_percent=50%, 10 %,2.5", "2.5 10 50");
    assert_shares("Experiment.Train-Percent = 10% .. 50% STEP 20%, 95", "10 30 50 95");
    assert_shares("experiment.train_percent=0.1..0.3 step 0.1", "0.1 0.2 0.3");
    assert_shares("dataset.a.train_percent=1..20 times 4", "1 4 16");
    assert_shares("dataset.a.folds=3", "66.6667");
}

static void faults_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {MST "ronds = 2\n" BLOBS,
         "x.ini:3: the splits study has no key 'ronds'; did you mean 'rounds'?"},
        {"[experiment]\nmethods = opf-mts\n" BLOBS,
         "x.ini:2: unknown method 'opf-mts'; did you mean 'opf-mst'?"},
        {MST "study = split\n" BLOBS, "x.ini:3: unknown study 'split'; did you mean 'splits'?"},
        {MST "[datset.a]\n", "x.ini:3: unknown section 'datset'; did you mean 'dataset'?"},
        {MST BLOBS "row = 5\n", "did you mean 'rows'?"},
        {MST BLOBS "metods = opf-mst\n", "x.ini:5: unknown key 'metods'; did you mean 'methods'?"},
        {MST BLOBS "[method.knn-mpi]\nrank = 2\n", "x.ini:6: knn-mpi takes no parameter 'rank'"},
        {MST BLOBS "[method.vote]\nk = 3\n", "`method = NAME`"},
        {"[experiment]\nmethods = voet\n" BLOBS "[method.vote]\nmethod = knn-mpi\n", "'vote'"},
        {MST "rounds = 1.5\n" BLOBS, "x.ini:3: rounds must be a whole number"},
        {MST "seed = -1\n" BLOBS, "x.ini:3: seed must be"},
        {MST "timeout = soon\n" BLOBS, "x.ini:3: timeout must be a time"},
        {MST "train_percent = 110\n" BLOBS, "x.ini:3: train_percent must be a percentage"},
        {MST "train_percent = 90..10\n" BLOBS, "no rising range"},
        {MST "train_percent = 10..90 step 0\n" BLOBS, "no rising range"},
        {MST "train_percent = 10, 10\n" BLOBS, "lists 10 twice"},
        {MST "folds = 5\ntest_every = 3\n" BLOBS, "keep one of them"},
        {MST "datasets = b\n" BLOBS, "no [dataset.b]"},
        {MST "baseline = nothing\n" BLOBS, "x.ini:3: unknown method"},
        {MST "study = scaling\n" BLOBS, "`rows = "},
        {"[experiment]\nmethods = opf-mst, OPF-MST\n" BLOBS, "listed twice"},
        {MST, "has no data"},
        {BLOBS, "needs a line `methods"},
    };
    for (size_t i = 0; i < FB_COUNT(cases); i++)
        assert_refused(make(cases[i][0], NULL), cases[i][1]);
    assert_refused(make(MST BLOBS, "rounds=3"), "SECTION.KEY=VALUE");
    assert_refused(make(MST BLOBS, "experiment.rounds=0"), "--set experiment.rounds=0: rounds");
}

#define SWEEP                                                                                      \
    "[experiment]\nmethods = opf-mst, vote\nrounds = 4\n" BLOBS                                    \
    "[method.vote]\nmethod = knn-mpi\nk = 3, 5\nranks = 1..2\n"

static void sweeps_multiply_and_take_turns(void **state)
{
    (void)state;
    assert_ok(make(SWEEP, "experiment.train_percent=10..50 step 10"));
    assert_int_equal(plan.variants.count, 5);
    assert_string_equal(plan.labels[4], "vote");
    assert_string_equal(plan.variants.items[4].params, "k=5 ranks=2");
    assert_int_equal(plan.cell_count, 4 * 5 * 5);
    size_t firsts[5] = {0};
    for (size_t i = 0; i < plan.cell_count; i += 5)
        firsts[plan.cells[i].variant]++;
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(firsts[i], 4);

    assert_ok(make(SWEEP, "dataset.a.methods=opf-mst, opf-traditional"));
    assert_int_equal(plan.cell_count, 4 * 9);
}

static void content_keys_ignore_labels_and_ranks(void **state)
{
    (void)state;
    assert_ok(make(SWEEP, NULL));
    const fb_content_keys three = fb_plan_keys(&plan, &plan.cells[1], "data");
    assert_string_equal(fb_plan_keys(&plan, &plan.cells[2], "data").work, three.work);
    assert_string_equal(fb_plan_keys(&plan, &plan.cells[3], "data").trial, three.trial);
    assert_string_not_equal(fb_plan_keys(&plan, &plan.cells[3], "data").work, three.work);
    assert_string_not_equal(fb_plan_keys(&plan, &plan.cells[1], "other").trial, three.trial);
    assert_ok(make("[experiment]\nmethods = knn-mpi\n[dataset.b]\ngenerate = blobs\n",
                   "method.knn-mpi.k=3"));
    assert_string_equal(fb_plan_keys(&plan, &plan.cells[0], "data").work, three.work);
}

static void shards_divide_the_trials_evenly(void **state)
{
    (void)state;
    for (size_t count = 2; count <= 12; count++) {
        size_t seen[4][9] = {0};
        for (size_t index = 1; index <= count; index++) {
            assert_ok(make_part(SWEEP, NULL, (fb_shard){index, count}));
            assert_in_range(plan.cell_count, 36 / count * 5, fb_divide_up(36, count) * 5);
            for (size_t i = 0; i < plan.cell_count; i++)
                seen[plan.cells[i].round - 1][plan.cells[i].point]++;
        }
        for (size_t i = 0; i < 36; i++)
            assert_int_equal(seen[i / 9][i % 9], 5);
    }
}

static void time_left_follows_size(void **state)
{
    (void)state;
    fb_pace paces[2] = {0};
    fb_pace_expect(&paces[0], 1);
    fb_pace_expect(&paces[0], 4);
    fb_pace_expect(&paces[1], 100);
    assert_true(isnan(fb_seconds_left(paces, 2, 1)));
    fb_pace_record(&paces[0], 1, 2);
    assert_near(fb_seconds_left(paces, 2, 1), 8 + 2, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_ranges_expand),
        cmocka_unit_test(faults_are_refused_with_their_place),
        cmocka_unit_test(sweeps_multiply_and_take_turns),
        cmocka_unit_test(content_keys_ignore_labels_and_ranks),
        cmocka_unit_test(shards_divide_the_trials_evenly),
        cmocka_unit_test(time_left_follows_size),
    };
    return cmocka_run_group_tests(tests, NULL, clean_up);
}
