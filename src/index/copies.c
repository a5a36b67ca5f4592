#include "index/copies.h"

#include "core/buckets.h"
#include "core/clock.h"
#include "index/heap.h"

#include <stdlib.h>

fb_status fb_copies_list(const fb_index *index, fb_copies *copies, fb_context *context,
                         fb_error *error)
{
    const size_t rows = index->rows.rows;
    *copies = (fb_copies){0};
    if (!index->original)
        return FB_OK;
    copies->starts = fb_alloc(2 * rows + 1, sizeof(uint32_t));
    if (!copies->starts)
        return FB_OUT_OF_MEMORY(error);
    copies->members = copies->starts + rows + 1;
    fb_sort_into_buckets(index->original, rows, rows, copies->members, copies->starts,
                         fb_context_threads(context));
    return FB_OK;
}

void fb_copies_free(fb_copies *copies)
{
    free(copies->starts);
    *copies = (fb_copies){0};
}

typedef struct {
    const fb_copies *copies;
    bool graph;
    fb_neighbor *lists, *heaps;
    size_t k, stride;
} copying;

static size_t count_of(const fb_copies *copies, size_t row)
{
    return copies->starts[row + 1] - copies->starts[row];
}

static void offer_copies(const fb_copies *copies, fb_neighbor original, fb_neighbor *heap, size_t k)
{
    for (size_t i = copies->starts[original.row]; i < copies->starts[original.row + 1]; i++) {
        const fb_neighbor copy = {copies->members[i], original.distance};
        if (fb_neighbor_key(copy) > fb_neighbor_key(heap[0]))
            return;
        fb_heap_replace_top(heap, k, copy);
    }
}

/* Each copy of the owner gets the k + 1 `nearest`, less itself or else the last. */
static void share_list(const copying *work, size_t owner, const fb_neighbor *nearest)
{
    const fb_copies *copies = work->copies;
    for (size_t member = copies->starts[owner]; member < copies->starts[owner + 1]; member++) {
        const uint32_t row = copies->members[member];
        for (size_t i = 0, from = 0; i < work->k; i++, from++) {
            from += nearest[from].row == row;
            work->lists[row * work->k + i] = nearest[from];
        }
    }
}

/* A row's copies come after it, so the k nearest rows are copies of the k nearest originals. */
static void add_to_lists(void *state, size_t first, size_t end, int thread)
{
    const copying *work = state;
    const size_t k = work->k, length = k + work->graph;
    fb_neighbor *heap = work->heaps + work->stride * (size_t)thread;
    for (size_t owner = first; owner < end; owner++) {
        fb_neighbor *list = work->lists + owner * k;
        size_t most = work->graph ? count_of(work->copies, owner) : 1;
        for (size_t i = 0; most == 1 && i < k && list[i].row != FB_NO_ROW; i++)
            most = count_of(work->copies, list[i].row);
        if (most <= 1)
            continue;
        fb_heap_clear(heap, length);
        if (work->graph)
            offer_copies(work->copies, (fb_neighbor){(uint32_t)owner, 0}, heap, length);
        for (size_t i = 0; i < k && list[i].row != FB_NO_ROW; i++)
            offer_copies(work->copies, list[i], heap, length);
        fb_heap_sort(heap, length);
        if (work->graph)
            share_list(work, owner, heap);
        else
            memcpy(list, heap, k * sizeof *list);
    }
}

fb_status fb_search_with_copies(const fb_index *index, const fb_copies *copies,
                                const fb_matrix *queries, size_t k, fb_neighbor *lists,
                                fb_context *context, fb_error *error)
{
    FB_TRY(queries ? index->ops->nearest(index, *queries, k, lists, context, error)
                   : index->ops->graph(index, k, (fb_share){0, 1}, lists, context, error));
    if (!copies->starts)
        return FB_OK;
    const double start = fb_now();
    const fb_threads threads = fb_context_threads(context);
    const size_t count = queries ? queries->rows : index->rows.rows, stride = k + 64;
    fb_arena arena = fb_context_arena(context);
    fb_neighbor *heaps =
        fb_arena_alloc(&arena, stride, fb_min_size((size_t)threads.count, count) * sizeof *heaps);
    if (!heaps)
        return FB_OUT_OF_MEMORY(error);
    fb_parallel_for(threads, count, fb_grain(16 * k), add_to_lists,
                    &(copying){copies, !queries, lists, heaps, k, stride});
    fb_arena_free(&arena);
    fb_trace_phase(&context->trace, "copies", start);
    return FB_OK;
}
