/* Neighbours and edges, in the orders that every exact method shares (docs/methods.md). */
#ifndef FB_INDEX_NEIGHBOR_H
#define FB_INDEX_NEIGHBOR_H

#include "metric/metric.h"

/* Orders neighbours by (distance, row). */
static inline uint64_t fb_neighbor_key(fb_neighbor neighbor)
{
    return (uint64_t)fb_float_bits(neighbor.distance) << 32 | neighbor.row;
}

/* Fills the end of a list that has too few neighbours; it sorts after all of them. */
static inline fb_neighbor fb_no_neighbor(void)
{
    const fb_neighbor none = {FB_NO_ROW, __builtin_inff()};
    return none;
}

static inline fb_edge fb_edge_between(uint32_t a, uint32_t b, float distance)
{
    const fb_edge edge = {distance, a < b ? a : b, a < b ? b : a};
    return edge;
}

/* Orders edges by (distance, lower row, higher row). */
static inline bool fb_edge_before(fb_edge a, fb_edge b)
{
    if (a.distance != b.distance)
        return a.distance < b.distance;
    return a.low != b.low ? a.low < b.low : a.high < b.high;
}

/* By (distance, row). */
void fb_sort_neighbors(fb_neighbor *list, size_t count);

#endif
