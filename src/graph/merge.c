#include "graph/merge.h"

#include "metric/rows.h"

typedef struct {
    uint32_t *targets, *numbers;
    size_t roots;
} merging;

static void number_roots(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    merging *work = state;
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += work->targets[i] == i;
    uint32_t number = (uint32_t)fb_claim(&work->roots, count);
    for (size_t i = first; i < end; i++) {
        work->numbers[i] = number;
        number += work->targets[i] == i;
    }
}

static uint32_t target_of(const uint32_t *targets, uint32_t at)
{
    return at == FB_NO_ROW ? at : __atomic_load_n(&targets[at], __ATOMIC_RELAXED);
}

/* Halves the paths as it goes. Whichever thread's shortcut stays, it leads to the same root. */
static void follow_targets(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const merging *work = state;
    uint32_t *targets = work->targets;
    for (size_t i = first; i < end; i++) {
        enum { AHEAD = 16 };
        const uint32_t soon = i + AHEAD < end ? target_of(targets, (uint32_t)i + AHEAD) : FB_NO_ROW;
        if (soon != FB_NO_ROW) {
            __builtin_prefetch(&targets[soon]);
            __builtin_prefetch(&work->numbers[soon]);
        }
        uint32_t at = (uint32_t)i, next = target_of(targets, at);
        for (uint32_t after; (after = target_of(targets, next)) != next;
             next = target_of(targets, at)) {
            __atomic_store_n(&targets[at], after, __ATOMIC_RELAXED);
            at = after;
        }
        if (next != i)
            work->numbers[i] = next == FB_NO_ROW ? next : work->numbers[next];
    }
}

size_t fb_merge_components(uint32_t *targets, size_t count, uint32_t *numbers, fb_threads threads)
{
    merging work = {targets, numbers, 0};
    fb_parallel_for(threads, count, FB_GRAPH_GRAIN, number_roots, &work);
    fb_parallel_for(threads, count, FB_GRAPH_GRAIN, follow_targets, &work);
    return work.roots;
}
