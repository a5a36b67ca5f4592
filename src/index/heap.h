/* The k best neighbours seen so far, as a max-heap: heap[0] is the one to beat. */
#ifndef FB_INDEX_HEAP_H
#define FB_INDEX_HEAP_H

#include "index/neighbor.h"

static inline void fb_heap_clear(fb_neighbor *heap, size_t k)
{
    for (size_t i = 0; i < k; i++)
        heap[i] = fb_no_neighbor();
}

static inline void fb_heap_replace_top(fb_neighbor *heap, size_t k, fb_neighbor entry)
{
    size_t at = 0;
    for (size_t child = 1; child < k; child = 2 * at + 1) {
        child += child + 1 < k && fb_neighbor_key(heap[child + 1]) > fb_neighbor_key(heap[child]);
        if (fb_neighbor_key(heap[child]) <= fb_neighbor_key(entry))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = entry;
}

static inline void fb_heap_offer(fb_neighbor *heap, size_t k, fb_neighbor entry)
{
    if (fb_neighbor_key(entry) < fb_neighbor_key(heap[0]))
        fb_heap_replace_top(heap, k, entry);
}

/* Turns the heap into a list, nearest first. */
static inline void fb_heap_sort(fb_neighbor *heap, size_t k)
{
    for (; k > 1; k--) {
        const fb_neighbor worst = heap[0];
        fb_heap_replace_top(heap, k - 1, heap[k - 1]);
        heap[k - 1] = worst;
    }
}

#endif
