/* The distance and the orders that every exact method shares (docs/methods.md). */
#ifndef FB_INDEX_DISTANCE_H
#define FB_INDEX_DISTANCE_H

#include "core/error.h"

#include <stdbool.h>
#include <string.h>

#define FB_NO_ROW UINT32_MAX
#define FB_MAX_ROWS ((size_t)INT32_MAX)

/* An edge of a spanning tree, with low < high. */
typedef struct {
    float distance;
    uint32_t low, high;
} fb_edge;

static inline const float *fb_row(fb_matrix matrix, size_t row)
{
    return matrix.values + row * matrix.features;
}

/* Float32 differences, squared, and added in feature order, with no fused multiply-add. */
static inline float fb_distance(const float *a, const float *b, size_t features)
{
    float sum = 0;
    for (size_t f = 0; f < features; f++) {
        const float difference = a[f] - b[f];
        sum += difference * difference;
    }
    return sum;
}

/* The bits of non-negative floats order as the floats do. */
static inline uint32_t fb_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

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

/* Refuses what no method can take: an empty base, NaN, infinity, queries of another width, and
 * values so far apart that a distance could overflow float32. `queries` may be NULL. Methods
 * assume that their input has passed; any subset of the rows passes too. */
fb_status fb_check_rows(fb_matrix base, const fb_matrix *queries, fb_error *error);

#endif
