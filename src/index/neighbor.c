#include "index/neighbor.h"

#include <stdlib.h>

static int compare_neighbors(const void *a, const void *b)
{
    const uint64_t first = fb_neighbor_key(*(const fb_neighbor *)a);
    const uint64_t second = fb_neighbor_key(*(const fb_neighbor *)b);
    return (first > second) - (first < second);
}

void fb_sort_neighbors(fb_neighbor *list, size_t count)
{
    qsort(list, count, sizeof *list, compare_neighbors);
}
