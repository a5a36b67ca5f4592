/* The caller opens a loop, works on it, closes it, and waits only for the threads that joined in
 * between. So a thread that wakes late, or has no core, delays nobody. */
#include "core/threads.h"

#include "core/clock.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN = 1 << 30, PAUSES = 64, CACHE_LINE = 64 };
static const double SPIN_S = 300e-6;

typedef struct {
    fb_loop_body *body;
    void *state;
    size_t count, grain;
    int width;
} parallel_loop;

struct fb_thread_pool {
    _Alignas(CACHE_LINE) atomic_size_t next; /* the first item that nobody has taken */
    _Alignas(CACHE_LINE) atomic_uint opened; /* counts the loops */
    atomic_int members; /* threads in the loop, plus OPEN while more may join */
    atomic_int sleepers, numbered;
    atomic_bool busy, ending;
    parallel_loop loop;
    pthread_mutex_t mutex;
    pthread_cond_t work, finished;
    pid_t owner;
    int started;
    pthread_t *ids;
};

int fb_thread_count(size_t requested)
{
    if (requested)
        return (int)requested;
    const char *text = getenv("OMP_NUM_THREADS");
    const long asked = text ? strtol(text, NULL, 10) : 0;
    if (asked > 0 && asked <= SHRT_MAX)
        return (int)asked;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

typedef struct {
    unsigned turns;
    double deadline;
} spinner;

/* One turn of a busy wait, which now and then offers its core. False once it is time to sleep. */
static bool spin(spinner *wait)
{
    relax();
    if (++wait->turns % PAUSES)
        return true;
    sched_yield();
    const double now = fb_now();
    if (wait->turns == PAUSES)
        wait->deadline = now + SPIN_S;
    return now < wait->deadline;
}

void fb_spin_lock(fb_spinlock *lock)
{
    spinner wait = {0};
    while (__atomic_exchange_n(&lock->held, 1, __ATOMIC_ACQUIRE)) {
        while (__atomic_load_n(&lock->held, __ATOMIC_RELAXED))
            spin(&wait);
    }
}

void fb_spin_unlock(fb_spinlock *lock)
{
    __atomic_store_n(&lock->held, 0, __ATOMIC_RELEASE);
}

static void take_pieces(const parallel_loop *loop, atomic_size_t *next, int thread)
{
    for (;;) {
        const size_t first = atomic_fetch_add_explicit(next, loop->grain, memory_order_relaxed);
        if (first >= loop->count)
            return;
        const size_t end = loop->count - first > loop->grain ? first + loop->grain : loop->count;
        loop->body(loop->state, first, end, thread);
    }
}

static void wake_sleepers(fb_thread_pool *pool, pthread_cond_t *condition)
{
    pthread_mutex_lock(&pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(condition);
}

static void await_loop(fb_thread_pool *pool, unsigned seen)
{
    for (spinner wait = {0}; spin(&wait);) {
        if (pool->opened != seen)
            return;
    }
    pthread_mutex_lock(&pool->mutex);
    pool->sleepers++;
    while (pool->opened == seen)
        pthread_cond_wait(&pool->work, &pool->mutex);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->mutex);
}

static void join_loop(fb_thread_pool *pool, int thread)
{
    int members = pool->members;
    do {
        if (!(members & OPEN))
            return;
    } while (!atomic_compare_exchange_weak(&pool->members, &members, members + 1));
    if (thread < pool->loop.width)
        take_pieces(&pool->loop, &pool->next, thread);
    if (--pool->members == 0)
        wake_sleepers(pool, &pool->finished);
}

static void *serve(void *argument)
{
    fb_thread_pool *pool = argument;
    const int thread = ++pool->numbered;
    for (;;) {
        const unsigned seen = pool->opened;
        if (pool->ending)
            return NULL;
        join_loop(pool, thread);
        await_loop(pool, seen);
    }
}

/* Also forgets the threads of a parent process, which do not exist in this one. */
static void reset(fb_thread_pool *pool, pthread_t *ids)
{
    *pool = (fb_thread_pool){.mutex = PTHREAD_MUTEX_INITIALIZER,
                             .work = PTHREAD_COND_INITIALIZER,
                             .finished = PTHREAD_COND_INITIALIZER,
                             .ids = ids};
}

fb_thread_pool *fb_thread_pool_create(void)
{
    fb_thread_pool *pool = aligned_alloc(CACHE_LINE, sizeof *pool);
    if (pool)
        reset(pool, NULL);
    return pool;
}

void fb_thread_pool_free(fb_thread_pool *pool)
{
    if (!pool)
        return;
    if (pool->started && pool->owner == getpid()) {
        pool->ending = true;
        pool->opened++;
        wake_sleepers(pool, &pool->work);
        for (int i = 0; i < pool->started; i++)
            pthread_join(pool->ids[i], NULL);
    }
    free(pool->ids);
    free(pool);
}

static void start_threads(fb_thread_pool *pool, int wanted)
{
    pthread_t *ids = realloc(pool->ids, (size_t)wanted * sizeof *ids);
    if (!ids)
        return;
    pool->ids = ids;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < wanted && pthread_create(&ids[pool->started], NULL, serve, pool) == 0)
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void await_members(fb_thread_pool *pool)
{
    for (spinner wait = {0}; spin(&wait);) {
        if (!pool->members)
            return;
    }
    pthread_mutex_lock(&pool->mutex);
    while (pool->members)
        pthread_cond_wait(&pool->finished, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

/* False if the pool is in a loop already. */
static bool run_on(fb_thread_pool *pool, const parallel_loop *loop)
{
    const pid_t process = getpid();
    if (pool->owner != process) {
        reset(pool, pool->ids);
        pool->owner = process;
    }
    if (atomic_exchange(&pool->busy, true))
        return false;
    pool->loop = *loop;
    pool->next = 0;
    pool->members = OPEN;
    pool->opened++;
    if (pool->sleepers)
        wake_sleepers(pool, &pool->work);
    if (pool->started < loop->width - 1)
        start_threads(pool, loop->width - 1);
    take_pieces(loop, &pool->next, 0);
    pool->members -= OPEN;
    await_members(pool);
    pool->busy = false;
    return true;
}

void fb_parallel_for(fb_threads threads, size_t count, size_t grain, fb_loop_body *body,
                     void *state)
{
    parallel_loop loop = {body, state, count, grain ? grain : 1, threads.count};
    if (threads.count > 1 && count > loop.grain) {
        const size_t pieces = (count - 1) / loop.grain + 1;
        if (pieces < (size_t)loop.width)
            loop.width = (int)pieces;
        fb_thread_pool *pool = threads.pool ? threads.pool : fb_thread_pool_create();
        const bool done = pool && run_on(pool, &loop);
        if (!threads.pool)
            fb_thread_pool_free(pool);
        if (done)
            return;
    }
    atomic_size_t next = 0;
    take_pieces(&loop, &next, 0);
}

typedef struct {
    atomic_int absent;
    double deadline;
} roll_call;

static void answer_roll_call(void *state, size_t first, size_t end, int thread)
{
    (void)first, (void)end, (void)thread;
    roll_call *call = state;
    call->absent--;
    while (call->absent && fb_now() < call->deadline)
        sched_yield();
}

void fb_threads_wake(fb_threads threads)
{
    roll_call call = {threads.count, fb_now() + 0.02};
    fb_parallel_for(threads, (size_t)threads.count, 1, answer_roll_call, &call);
}
