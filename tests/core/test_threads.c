#include "core/threads.h"

#include "support/support.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1000, THREADS = 4 };

typedef struct {
    fb_threads threads;
    int visits[ITEMS];
    int inside[THREADS];
    atomic_int faults;
    fb_spinlock lock;
    size_t total;
} tally;

static void count_visits(void *state, size_t first, size_t end, int thread)
{
    tally *seen = state;
    if (thread >= seen->threads.count || seen->inside[thread]++)
        seen->faults++;
    for (size_t i = first; i < end; i++) {
        seen->visits[i]++;
        fb_spin_lock(&seen->lock);
        seen->total++;
        fb_spin_unlock(&seen->lock);
    }
    seen->inside[thread]--;
}

static bool visits_each_once(fb_threads threads, size_t count, size_t grain)
{
    tally seen = {.threads = threads};
    fb_parallel_for(threads, count, grain, count_visits, &seen);
    for (size_t i = 0; i < ITEMS; i++)
        seen.faults += seen.visits[i] != (i < count);
    return !seen.faults && seen.total == count;
}

static void every_item_is_done_once(void **state)
{
    (void)state;
    fb_thread_pool *pool = fb_thread_pool_create();
    for (size_t count = 0; count <= ITEMS; count += 37) {
        for (int threads = THREADS; threads > 0; threads--) {
            assert_true(visits_each_once((fb_threads){pool, threads}, count, count % 11));
            assert_true(visits_each_once((fb_threads){NULL, threads}, count, 100));
        }
    }
    fb_thread_pool_free(pool);
}

static void start_inner_loop(void *state, size_t first, size_t end, int thread)
{
    (void)first, (void)end, (void)thread;
    tally *outer = state;
    outer->faults += !visits_each_once(outer->threads, ITEMS, 10);
}

static void a_loop_may_hold_another(void **state)
{
    (void)state;
    tally outer = {.threads = {fb_thread_pool_create(), THREADS}};
    fb_parallel_for(outer.threads, 20, 1, start_inner_loop, &outer);
    assert_int_equal(outer.faults, 0);
    fb_thread_pool_free(outer.threads.pool);
}

/* Each piece waits for all the others, so this ends only if every thread runs. */
static void meet(void *state, size_t first, size_t end, int thread)
{
    (void)first, (void)end, (void)thread;
    atomic_int *absent = state;
    for (--*absent; *absent;)
        usleep(100);
}

static bool all_threads_run(fb_threads threads)
{
    atomic_int absent = threads.count;
    fb_parallel_for(threads, (size_t)threads.count, 1, meet, &absent);
    return absent == 0;
}

static bool works_without_memory_for_stacks(fb_threads threads)
{
    const struct rlimit none = {1, 1};
    threads.count = 64;
    return setrlimit(RLIMIT_AS, &none) == 0 && visits_each_once(threads, ITEMS, ITEMS / THREADS) &&
           (fb_threads_wake(threads), true);
}

static void check_in_child(bool check(fb_threads))
{
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    skip(); /* the sanitizers' own threads and maps do not survive these */
#endif
    const fb_threads threads = {fb_thread_pool_create(), THREADS};
    assert_true(all_threads_run(threads));
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        const bool passed = check(threads);
        fb_thread_pool_free(threads.pool);
        _exit(!passed);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(all_threads_run(threads));
    fb_thread_pool_free(threads.pool);
}

static void a_child_gets_threads_of_its_own(void **state)
{
    (void)state;
    check_in_child(all_threads_run);
}

static void threads_that_cannot_start_are_done_without(void **state)
{
    (void)state;
    check_in_child(works_without_memory_for_stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_is_done_once),
        cmocka_unit_test(a_loop_may_hold_another),
        cmocka_unit_test(a_child_gets_threads_of_its_own),
        cmocka_unit_test(threads_that_cannot_start_are_done_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
