/* The step of Boruvka's algorithm that merges components, in parallel. */
#ifndef FB_GRAPH_MERGE_H
#define FB_GRAPH_MERGE_H

#include "core/threads.h"

#include <stdbool.h>
#include <stdint.h>

/* Items in a piece of the loops over rows, edges and components. */
enum { FB_GRAPH_GRAIN = 2048 };

/* Moves the flagged items to the front, and counts them. The flags are found in a loop of their
 * own, where the cache misses overlap: a store whose place depends on them would hold up the loads
 * after it. */
static inline size_t fb_keep_flagged(uint32_t *items, const bool *flags, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        items[kept] = items[i];
        kept += flags[i];
    }
    if (kept > count)
        __builtin_unreachable();
    return kept;
}

/* Each of `count` components has a target: another one, itself if it is a root, or FB_NO_ROW.
 * Numbers the roots from 0, in no set order, and gives each component the number of the root that
 * its targets lead to, or FB_NO_ROW. Returns how many roots there are. Spoils the targets. */
size_t fb_merge_components(uint32_t *targets, size_t count, uint32_t *numbers, fb_threads threads);

#endif
