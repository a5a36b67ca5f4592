/* Keeping rsfk-cpu's lists in order. A list is the best of all that it was ever offered, so neither
 * the order of the offers nor the way in which they are taken changes it. */
#ifndef FB_CPU_RSFK_LISTS_H
#define FB_CPU_RSFK_LISTS_H

#include "cpu/rsfk/forest.h"

/* Offers an owner's list `count` rows, one at a time; each that gets in costs the list's length. In
 * a graph, a row is not its own neighbour. */
void fb_rsfk_offer(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                   const float *distances, size_t count);

/* Sorts at least the first `wanted` of the entries, in about linear time. `spare` has room for all.
 */
void fb_rsfk_sort(fb_neighbor *entries, size_t count, size_t wanted, fb_neighbor *spare);

/* Offers a list all the entries in one pass. They are overwritten, and `spare` has room for them.
 */
void fb_rsfk_merge(fb_neighbor *list, size_t length, fb_neighbor *entries, size_t count,
                   fb_neighbor *spare);

/* The exact distances from an owner to `count` rows. */
void fb_rsfk_measure(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                     size_t count, fb_neighbor *entries);

#endif
