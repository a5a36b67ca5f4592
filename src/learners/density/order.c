#include "learners/density/order.h"

#include "learners/density/density.h"

#include <stdlib.h>

enum { BITS = 11, DIGITS = 1 << BITS, PASSES = 3, LEVELS_A_UNIT = 1 << 22 };

/* It falls as the density rises, and fits in PASSES digits. */
static uint32_t depth_of(double density)
{
    return (uint32_t)((FB_MOST_DENSITY + 1 - density) * LEVELS_A_UNIT);
}

static int compare_rows(const void *left, const void *right)
{
    const fb_valued_row a = *(const fb_valued_row *)left, b = *(const fb_valued_row *)right;
    return fb_valued_before(b, a) - fb_valued_before(a, b);
}

/* Rows of one depth are still in the order of their numbers, which is right only on a plateau. */
static void sort_within_depths(fb_valued_row *sorted, size_t rows)
{
    for (size_t place = 1; place < rows; place++) {
        if (sorted[place].value <= sorted[place - 1].value)
            continue;
        const uint32_t depth = depth_of(sorted[place].value);
        size_t first = place;
        while (first > 0 && depth_of(sorted[first - 1].value) == depth)
            first--;
        while (place + 1 < rows && depth_of(sorted[place + 1].value) == depth)
            place++;
        qsort(sorted + first, place + 1 - first, sizeof *sorted, compare_rows);
    }
}

/* A radix sort by depth, from the lowest digit up. */
void fb_sort_by_density(const double *densities, size_t rows, fb_valued_row *sorted,
                        fb_valued_row *spare)
{
    uint32_t places[PASSES][DIGITS] = {0};
    for (uint32_t row = 0; row < rows; row++) {
        spare[row] = (fb_valued_row){densities[row], row};
        for (int pass = 0; pass < PASSES; pass++)
            places[pass][depth_of(densities[row]) >> pass * BITS & (DIGITS - 1)]++;
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (uint32_t digit = 0, place = 0; digit < DIGITS; digit++) {
            place += places[pass][digit];
            places[pass][digit] = place - places[pass][digit];
        }
        const fb_valued_row *from = pass % 2 ? sorted : spare;
        fb_valued_row *to = pass % 2 ? spare : sorted;
        for (size_t i = 0; i < rows; i++)
            to[places[pass][depth_of(from[i].value) >> pass * BITS & (DIGITS - 1)]++] = from[i];
    }
    sort_within_depths(sorted, rows);
}

static void lift(fb_valued_row *items, size_t hole, fb_valued_row item)
{
    for (; hole > 0 && fb_valued_before(item, items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = item;
}

void fb_row_queue_add(fb_row_queue *queue, fb_valued_row item)
{
    if (queue->count < queue->capacity ||
        fb_reserve(&queue->items, &queue->capacity, queue->count + 1, sizeof item))
        lift(queue->items, queue->count++, item);
    else
        queue->failed = true;
}

/* The hole sinks to the bottom, which takes no branch that is hard to predict. */
uint32_t fb_row_queue_take(fb_row_queue *queue)
{
    fb_valued_row *items = queue->items;
    const uint32_t first = items[0].row;
    const size_t last = --queue->count;
    size_t hole = 0;
    for (size_t child = 1; child < last; hole = child, child = 2 * child + 1) {
        child += fb_valued_before(items[child + 1], items[child]) & (child + 1 < last);
        items[hole] = items[child];
    }
    lift(items, hole, items[last]);
    return first;
}
