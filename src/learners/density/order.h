/* Rows in order of falling density, and a queue of rows in order of falling value. Of equals, the
 * lower row is first in both. */
#ifndef FB_LEARNERS_DENSITY_ORDER_H
#define FB_LEARNERS_DENSITY_ORDER_H

#include "core/memory.h"

#include <stdint.h>

typedef struct {
    double value;
    uint32_t row;
} fb_valued_row;

static inline bool fb_valued_before(fb_valued_row a, fb_valued_row b)
{
    return (a.value > b.value) | ((a.value == b.value) & (a.row < b.row));
}

/* The densities are from 1 to FB_MOST_DENSITY. `spare` has room for as many rows as `sorted`. */
void fb_sort_by_density(const double *densities, size_t rows, fb_valued_row *sorted,
                        fb_valued_row *spare);

/* A binary heap, whose first item is the next. Starts as {0}; free `items`. */
typedef struct {
    fb_valued_row *items;
    size_t count, capacity;
    bool failed; /* an item was lost for lack of memory */
} fb_row_queue;

void fb_row_queue_add(fb_row_queue *queue, fb_valued_row item);
uint32_t fb_row_queue_take(fb_row_queue *queue);

#endif
