#include "studies/clustering/likeness.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint64_t pairs; /* of rows in one part */
    double entropy;
} part_sums;

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Of the parts that `a` and `b` cut each other into; either may be NULL. */
static part_sums sum_parts(const int32_t *a, const int32_t *b, size_t rows, uint64_t *keys)
{
    for (size_t row = 0; row < rows; row++)
        keys[row] = (uint64_t)(uint32_t)(a ? a[row] : 0) << 32 | (uint32_t)(b ? b[row] : 0);
    qsort(keys, rows, sizeof *keys, compare_keys);
    part_sums sums = {0};
    for (size_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && keys[end] == keys[first])
            end++;
        const double share = (double)(end - first) / (double)rows;
        sums.pairs += (uint64_t)(end - first) * (end - first - 1) / 2;
        sums.entropy -= share * log(share);
    }
    return sums;
}

fb_status fb_compare_partitions(const int32_t *a, const int32_t *b, size_t rows,
                                fb_likeness *likeness, fb_error *error)
{
    uint64_t *keys = fb_alloc(rows, sizeof *keys);
    if (!keys)
        return FB_OUT_OF_MEMORY(error);
    const part_sums first = sum_parts(a, NULL, rows, keys), second = sum_parts(NULL, b, rows, keys);
    const part_sums both = sum_parts(a, b, rows, keys);
    free(keys);
    if (both.pairs == first.pairs && both.pairs == second.pairs) {
        *likeness = (fb_likeness){1, 1};
        return FB_OK;
    }
    const double all_pairs = (double)rows * (double)(rows - 1) / 2;
    const double expected = (double)first.pairs / all_pairs * (double)second.pairs;
    const double most = (double)(first.pairs + second.pairs) / 2;
    const double entropies = first.entropy + second.entropy;
    *likeness = (fb_likeness){((double)both.pairs - expected) / (most - expected),
                              fmax(entropies - both.entropy, 0) / (entropies / 2)};
    return FB_OK;
}
