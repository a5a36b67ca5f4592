#include "learners/opf/forest.h"

#include "core/memory.h"
#include "graph/merge.h"
#include "graph/minimax.h"
#include "graph/sort_edges.h"

#include <stdlib.h>

fb_status fb_forest_init(fb_forest *forest, size_t rows, fb_error *error)
{
    *forest = (fb_forest){
        .rows = rows,
        .edges = fb_alloc(rows, sizeof *forest->edges),
        .prototypes = fb_alloc(rows, sizeof *forest->prototypes),
        .costs = fb_alloc(rows, sizeof *forest->costs),
        .labels = fb_alloc(rows, sizeof *forest->labels),
        .predecessors = fb_alloc(rows, sizeof *forest->predecessors),
    };
    if (forest->edges && forest->prototypes && forest->costs && forest->labels &&
        forest->predecessors)
        return FB_OK;
    fb_forest_free(forest);
    return FB_OUT_OF_MEMORY(error);
}

void fb_forest_free(fb_forest *forest)
{
    free(forest->edges);
    free(forest->prototypes);
    free(forest->costs);
    free(forest->labels);
    free(forest->predecessors);
    *forest = (fb_forest){0};
}

typedef struct {
    fb_forest *forest;
    const int32_t *labels;
    size_t prototypes;
} marking;

static void copy_labels(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const marking *work = state;
    memmove(work->forest->labels + first, work->labels + first, (end - first) * sizeof(int32_t));
    memset(work->forest->prototypes + first, 0, end - first);
}

static void mark_ends(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    marking *work = state;
    uint8_t *prototypes = work->forest->prototypes;
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const fb_edge edge = work->forest->edges[i];
        if (work->labels[edge.low] != work->labels[edge.high])
            count += 2U - __atomic_exchange_n(&prototypes[edge.low], 1, __ATOMIC_RELAXED) -
                     __atomic_exchange_n(&prototypes[edge.high], 1, __ATOMIC_RELAXED);
    }
    fb_claim(&work->prototypes, count);
}

void fb_forest_keep_labels(fb_forest *forest, const int32_t *labels, fb_threads threads)
{
    fb_parallel_for(threads, forest->rows, fb_grain(1), copy_labels, &(marking){forest, labels, 0});
}

size_t fb_forest_mark(fb_forest *forest, const int32_t *labels, fb_threads threads)
{
    marking work = {forest, labels, 0};
    fb_forest_keep_labels(forest, labels, threads);
    fb_parallel_for(threads, forest->rows - 1, FB_GRAPH_GRAIN, mark_ends, &work);
    return work.prototypes;
}

fb_status fb_forest_propagate(fb_forest *forest, const int32_t *labels, fb_context *context,
                              fb_error *error)
{
    const fb_threads threads = fb_context_threads(context);
    if (fb_forest_mark(forest, labels, threads) > 0)
        return fb_minimax_paths(forest->edges, forest->rows, forest->prototypes, forest->costs,
                                forest->predecessors, threads, error);
    memset(forest->costs, 0, forest->rows * sizeof *forest->costs);
    memset(forest->predecessors, 0xff, forest->rows * sizeof *forest->predecessors);
    return FB_OK;
}

void fb_forest_sort(fb_forest *forest)
{
    if (forest->rows > 1)
        fb_sort_edges(forest->edges, forest->rows - 1, (fb_threads){NULL, fb_thread_count(0)});
}
