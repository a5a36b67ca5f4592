#include "graph/linkage.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* A union-find node. Only a root's size and cluster count. */
typedef struct {
    uint32_t parent, size, cluster;
} row_set;

enum { LOOKAHEAD = 16 };

static row_set *find_set(row_set *sets, uint32_t row)
{
    while (sets[row].parent != row)
        row = sets[row].parent = sets[sets[row].parent].parent;
    return &sets[row];
}

fb_status fb_link(const fb_edge *edges, size_t rows, fb_merge *merges, fb_error *error)
{
    row_set *sets = fb_alloc(rows, sizeof *sets);
    if (!sets)
        return FB_OUT_OF_MEMORY(error);
    for (uint32_t row = 0; row < rows; row++)
        sets[row] = (row_set){row, 1, row};
    for (size_t i = 0; i + 1 < rows; i++) {
        if (i + 1 + LOOKAHEAD < rows) {
            __builtin_prefetch(&sets[edges[i + LOOKAHEAD].low]);
            __builtin_prefetch(&sets[edges[i + LOOKAHEAD].high]);
        }
        row_set *a = find_set(sets, edges[i].low), *b = find_set(sets, edges[i].high);
        merges[i] = (fb_merge){a->cluster < b->cluster ? a->cluster : b->cluster,
                               a->cluster < b->cluster ? b->cluster : a->cluster, a->size + b->size,
                               edges[i].distance};
        row_set *big = a->size >= b->size ? a : b;
        a->parent = b->parent = big->parent;
        big->size = merges[i].size;
        big->cluster = (uint32_t)(rows + i);
    }
    free(sets);
    return FB_OK;
}

double fb_merge_height(const fb_metric *metric, fb_merge merge)
{
    return metric == FB_EUCLIDEAN ? sqrt((double)merge.distance) : merge.distance;
}

fb_status fb_linkage_matrix(const fb_metric *metric, const fb_edge *edges, size_t rows,
                            double *matrix, fb_error *error)
{
    fb_merge *merges = fb_alloc(rows - 1, sizeof *merges);
    const fb_status status = merges ? fb_link(edges, rows, merges, error) : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == FB_OK && i + 1 < rows; i++) {
        double *line = matrix + i * FB_LINKAGE_COLUMNS;
        line[0] = merges[i].first;
        line[1] = merges[i].second;
        line[2] = fb_merge_height(metric, merges[i]);
        line[3] = merges[i].size;
    }
    free(merges);
    return status;
}

fb_status fb_number_clusters(int32_t *clusters, size_t rows, size_t limit, size_t *count,
                             fb_error *error)
{
    int32_t *numbers = fb_alloc_zero(limit, sizeof *numbers), seen = 0; /* from 1 */
    if (!numbers)
        return FB_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < rows; row++) {
        if (clusters[row] < 0)
            continue;
        int32_t *number = &numbers[clusters[row]];
        if (*number == 0)
            *number = ++seen;
        clusters[row] = *number - 1;
    }
    *count = (size_t)seen;
    free(numbers);
    return FB_OK;
}
