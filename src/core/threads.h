/* Parallel loops, on a pool of threads that the caller owns. */
#ifndef FB_CORE_THREADS_H
#define FB_CORE_THREADS_H

#include <stddef.h>

/* A pool starts its threads when a loop first needs them, and again in a child after fork. They
 * sleep when idle, and take no signals. One caller uses a pool at a time. */
typedef struct fb_thread_pool fb_thread_pool;

fb_thread_pool *fb_thread_pool_create(void); /* NULL without memory */
void fb_thread_pool_free(fb_thread_pool *pool);

typedef struct {
    fb_thread_pool *pool; /* if NULL, each loop starts and ends threads of its own */
    int count;            /* the most that a loop uses, the caller included */
} fb_threads;

/* `requested`, or for 0 every core that this process may use (OMP_NUM_THREADS is obeyed). */
int fb_thread_count(size_t requested);

/* Does the items from `first` up to `end`. No two that run at once have the same `thread`, which
 * is below the loop's thread count, and 0 in the caller. */
typedef void fb_loop_body(void *state, size_t first, size_t end, int thread);

/* Cuts `count` items into pieces of `grain`, and hands them out in order. A piece should be worth
 * 10 microseconds or more. A loop of one piece, or one inside a loop of the same pool, runs in the
 * caller alone. It cannot fail: if a thread does not start, the others do its work. */
void fb_parallel_for(fb_threads threads, size_t count, size_t grain, fb_loop_body *body,
                     void *state);

/* A grain for items that each cost about `steps` arithmetic operations. */
static inline size_t fb_grain(size_t steps)
{
    return 1 + 65536 / (steps + 1);
}

/* Takes `count` places at the end of an array that several threads fill, and returns the first. */
static inline size_t fb_claim(size_t *length, size_t count)
{
    return __atomic_fetch_add(length, count, __ATOMIC_RELAXED);
}

/* Starts or wakes the threads, so that a timed run that follows does not pay for it. */
void fb_threads_wake(fb_threads threads);

/* Guards a few instructions. All zero is unlocked. */
typedef struct {
    int held;
} fb_spinlock;

void fb_spin_lock(fb_spinlock *lock);
void fb_spin_unlock(fb_spinlock *lock);

#endif
