/* The library inside somebody else's process: its threads, its forks and its patience. CI runs this
 * under ThreadSanitizer too. */
#include "forestbench.h"
#include "support/support.h"

#include "core/memory.h"
#include "support/awkward.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 3000, QUERIES = 300, K = 4, CALLERS = 4 };

static awkward_input input;

static fb_model *train(const char *method, const char *params)
{
    fb_model *model;
    assert_ok(fb_train(method, params, input.rows, input.labels, &model, &test_error));
    return model;
}

static fb_matrix query(size_t q)
{
    return (fb_matrix){fb_row(input.queries, q), 1, input.queries.features};
}

/* cmocka's assertions belong to the main thread, so a caller returns whether all was well. */
typedef void *caller(void *state);

static void run_callers(caller *call, void *state, size_t count)
{
    pthread_t threads[CALLERS];
    void *verdicts[CALLERS];
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call, state), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], &verdicts[i]);
    for (size_t i = 0; i < count; i++)
        assert_non_null(verdicts[i]);
}

typedef struct {
    fb_model *model;
    int32_t labels[QUERIES];
    float scores[QUERIES * 16];
    fb_neighbor found[QUERIES * K];
} shared_model;

static bool ask(shared_model *asked)
{
    const fb_answers answers = {.labels = asked->labels, .scores = asked->scores};
    const fb_knn_index *index = fb_model_index(asked->model);
    return fb_classify(asked->model, input.queries, &answers, NULL, NULL) == FB_OK &&
           (!index || fb_knn_search(index, &input.queries, K, asked->found, NULL, NULL) == FB_OK);
}

static void *ask_again(void *state)
{
    const shared_model *expected = state;
    shared_model own = {.model = expected->model};
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits must agree */
    bool same = ask(&own) && memcmp(&own, expected, sizeof own) == 0;
    for (size_t q = 0; same && q < QUERIES; q += 7) {
        int32_t label;
        same = fb_predict(own.model, query(q), &label, NULL) == FB_OK && label == own.labels[q];
    }
    return same ? state : NULL;
}

static void threads_share_a_model_and_its_index(void **state)
{
    (void)state;
    const char *const cases[][2] = {{"opf-fast", "threads=2"},
                                    {"opf-fast", "threads=2 metric=cosine"},
                                    {"opf-fast", "threads=2 learner=knn evaluation_percent=20"},
                                    {"knn-fast", "threads=2 k=3"},
                                    {"knn-fast", "threads=2 k=3 metric=manhattan"},
                                    {"rsfk-cpu", "threads=2 k=4 trees=4"}};
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        shared_model shared = {.model = train(cases[i][0], cases[i][1])};
        assert_in_range(fb_model_describe(shared.model).classes, 2, 16);
        assert_true(ask(&shared));
        run_callers(ask_again, &shared, CALLERS);
        fb_model_free(shared.model);
    }
}

static size_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    size_t count = 0;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

static void *predict_and_count_threads(void *model)
{
    const size_t before = count_entries("/proc/self/task");
    int32_t label;
    const bool answered = fb_predict(model, query(0), &label, NULL) == FB_OK;
    return answered && count_entries("/proc/self/task") <= before ? model : NULL;
}

static void one_row_starts_no_thread(void **state)
{
    (void)state;
    const char *const methods[] = {"opf-fast", "knn-fast"};
    for (size_t i = 0; i < FB_COUNT(methods); i++) {
        fb_model *model = train(methods[i], "threads=4");
        run_callers(predict_and_count_threads, model, 1);
        fb_model_free(model);
    }
}

static void *train_and_compare(void *state)
{
    shared_model expected = *(shared_model *)state;
    if (fb_train("opf-fast", "threads=3", input.rows, input.labels, &expected.model, NULL) != FB_OK)
        return NULL;
    const bool same = ask_again(&expected);
    fb_model_free(expected.model);
    return same ? state : NULL;
}

static void in_a_child(void (*prepare)(void))
{
#ifdef __SANITIZE_THREAD__
    skip(); /* it allows no threads after a fork */
#endif
    shared_model shared = {.model = train("opf-fast", "threads=3")};
    assert_true(ask(&shared));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        if (prepare)
            prepare();
        _exit(ask_again(&shared) && train_and_compare(&shared) ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    fb_model_free(shared.model);
}

static void a_child_of_fork_predicts_and_trains(void **state)
{
    (void)state;
    in_a_child(NULL);
}

static void *idle(void *state)
{
    return state;
}

static void forbid_threads(void)
{
    pthread_attr_t vast;
    pthread_attr_init(&vast);
    pthread_attr_setstacksize(&vast, (size_t)1 << 60);
    pthread_setattr_default_np(&vast);
    pthread_t thread;
    if (pthread_create(&thread, NULL, idle, NULL) == 0)
        _exit(2);
}

static void work_goes_on_when_no_thread_can_start(void **state)
{
    (void)state;
    in_a_child(forbid_threads);
}

static char saved[64];

static void *save_and_load(void *model)
{
    for (int i = 0; i < 5; i++) {
        fb_model *loaded;
        if (fb_model_save(model, saved, NULL) ||
            fb_model_load(saved, "opf-mst", NULL, &loaded, NULL))
            return NULL;
        fb_model_free(loaded);
    }
    return model;
}

static void threads_that_save_to_one_path_leave_one_whole_file(void **state)
{
    (void)state;
    char folder[] = "/tmp/forestbench-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    snprintf(saved, sizeof saved, "%s/model", folder);
    fb_model *model = train("opf-fast", NULL);
    run_callers(save_and_load, model, CALLERS);
    assert_int_equal(count_entries(folder), 1);
    fb_model_free(model);
    unlink(saved);
    rmdir(folder);
}

typedef struct {
    pthread_t thread;
    size_t reports, patience;
    bool sound;
} listener;

static bool listen_for(void *user, const char *step, double done)
{
    listener *self = user;
    self->sound &= pthread_equal(self->thread, pthread_self()) && *step && done >= 0 && done <= 1;
    return ++self->reports <= self->patience;
}

static fb_status work_with(const char *method, fb_context *context)
{
    static fb_neighbor graph[ROWS * K];
    fb_model *model;
    const fb_training data = {.rows = input.rows, .labels = input.labels};
    const bool searches = strncmp(method, "opf", 3) != 0;
    fb_status status = fb_fit(method, searches ? "k=4" : NULL, &data, &model, context, &test_error);
    assert_true((status == FB_OK) == (model != NULL));
    if (status == FB_OK && searches)
        status = fb_knn_search(fb_model_index(model), NULL, K, graph, context, &test_error);
    fb_model_free(model);
    return status;
}

static void long_work_reports_and_can_be_cancelled(void **state)
{
    (void)state;
    const char *const methods[] = {"opf-mst", "opf-fast", "knn-mpi", "knn-fast", "rsfk-cpu"};
    fb_context *context = fb_context_new();
    for (size_t i = 0; i < FB_COUNT(methods); i++) {
        listener impatient = {pthread_self(), .sound = true};
        listener patient = {pthread_self(), .patience = SIZE_MAX, .sound = true};
        fb_context_set_progress(context, listen_for, &impatient);
        assert_int_equal(work_with(methods[i], context), FB_CANCELLED);
        assert_int_equal(impatient.reports, 1);
        fb_context_set_progress(context, listen_for, &patient);
        assert_ok(work_with(methods[i], context));
        assert_true(patient.reports > 0 && patient.sound);
    }
    fb_context_free(context);
}

static void growing_a_forest_can_be_cancelled(void **state)
{
    (void)state;
    fb_context *context = fb_context_new();
    listener impatient = {pthread_self(), .sound = true};
    fb_context_set_progress(context, listen_for, &impatient);
    fb_knn_index *index;
    assert_int_equal(fb_knn_build("rsfk-cpu", "k=4 explore=0 threads=1", input.rows, FB_BORROW_ROWS,
                                  &index, context, &test_error),
                     FB_CANCELLED);
    fb_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_model_and_its_index),
        cmocka_unit_test(one_row_starts_no_thread),
        cmocka_unit_test(a_child_of_fork_predicts_and_trains),
        cmocka_unit_test(work_goes_on_when_no_thread_can_start),
        cmocka_unit_test(threads_that_save_to_one_path_leave_one_whole_file),
        cmocka_unit_test(long_work_reports_and_can_be_cancelled),
        cmocka_unit_test(growing_a_forest_can_be_cancelled),
    };
    input = awkward_sized("remote clusters", ROWS, QUERIES);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    awkward_free(&input);
    return failures;
}
