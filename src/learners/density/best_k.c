#include "learners/density/best_k.h"

#include "core/clock.h"
#include "methods/accuracy.h"

#include <stdatomic.h>

typedef struct {
    const fb_weighted_lists *graph;
    fb_forest_judge *judge;
    const void *user;
    const fb_context *context;
    fb_error *error;
    fb_density_forest *forests; /* by thread */
    double *merits;             /* by k - 1 */
    _Atomic fb_status status;
} k_trials;

/* The greatest k takes longest, and so goes first. */
static void try_some(void *state, size_t first, size_t end, int thread)
{
    k_trials *trials = state;
    const size_t k_max = trials->graph->k_max;
    fb_density_forest *forest = &trials->forests[thread];
    for (size_t i = first; i < end && trials->status == FB_OK; i++) {
        const size_t k = k_max - i;
        if (thread == 0 && fb_context_poll(trials->context, "best k", (double)i / (double)k_max,
                                           trials->error) != FB_OK)
            trials->status = FB_CANCELLED;
        else if ((!forest->graph && !fb_density_forest_init(forest, trials->graph)) ||
                 !fb_density_forest_grow(forest, k, FB_LEAST_HANDICAP, NULL) ||
                 !trials->judge(forest, trials->user, &trials->merits[k - 1]))
            trials->status = FB_NO_MEMORY;
    }
}

static fb_best_k first_best(const double *merits, size_t k_max)
{
    fb_best_k best = {1, merits[0]};
    for (size_t k = 2; k <= k_max; k++) {
        if (merits[k - 1] > best.merit + FB_LEAST_GAIN)
            best = (fb_best_k){k, merits[k - 1]};
    }
    return best;
}

fb_status fb_find_best_k(const fb_weighted_lists *graph, fb_forest_judge *judge, const void *user,
                         fb_best_k *best, fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const fb_threads threads = fb_context_threads(context);
    fb_arena arena = {0};
    k_trials trials = {graph,
                       judge,
                       user,
                       context,
                       error,
                       .forests =
                           fb_arena_zero(&arena, (size_t)threads.count, sizeof(fb_density_forest)),
                       .merits = fb_arena_alloc(&arena, graph->k_max, sizeof(double))};
    if (!arena.failed) {
        fb_parallel_for(threads, graph->k_max, fb_grain(256 * graph->count), try_some, &trials);
        for (int thread = 0; thread < threads.count; thread++)
            fb_density_forest_free(&trials.forests[thread]);
    }
    const fb_status status =
        arena.failed || trials.status == FB_NO_MEMORY ? FB_OUT_OF_MEMORY(error) : trials.status;
    if (status == FB_OK)
        *best = first_best(trials.merits, graph->k_max);
    fb_arena_free(&arena);
    fb_trace_phase(&context->trace, "best_k", start);
    return status;
}
