/* Counting the rows of runs.csv that have something in common. */
#ifndef FB_REPORT_RESULTS_TALLY_H
#define FB_REPORT_RESULTS_TALLY_H

#include "core/memory.h"
#include "data/dictionary.h"

typedef struct {
    size_t first_row, rows;
} fb_tally_item;

/* Starts with its arena. The items are in the order in which their keys first came. */
typedef struct {
    fb_arena *arena;
    fb_tally_item *items;
    size_t count, capacity;
    fb_dictionary keys;
} fb_tally;

/* Counts `row` under the key that the format gives. Returns the item's position, or SIZE_MAX if
 * memory is short. */
size_t fb_tally_add(fb_tally *tally, size_t row, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Frees the keys. The items stay. */
void fb_tally_finish(fb_tally *tally);

#endif
