#include "index/index.h"

#include "backends/mpi/group.h"

#include <stdlib.h>

fb_status fb_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                       const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                       fb_error *error)
{
    *scan = NULL;
    if (options->group)
        return fb_mpi_group_scan_open(backend, rows, options, scan, trace, error);
    return backend->open(rows, options, scan, trace, error);
}

void fb_scan_close(fb_scan *scan)
{
    if (scan)
        scan->backend->close(scan);
}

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
