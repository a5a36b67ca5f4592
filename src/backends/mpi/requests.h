/* What rank 0 asks of the group. Every rank, rank 0 too, carries a request out with the same code.
 */
#ifndef FB_BACKENDS_MPI_REQUESTS_H
#define FB_BACKENDS_MPI_REQUESTS_H

#include "backends/mpi/group.h"

typedef enum {
    FB_MPI_START,
    FB_MPI_OPEN,
    FB_MPI_NEAREST,
    FB_MPI_GRAPH,
    FB_MPI_OUTSIDE,
    FB_MPI_SET_COSTS,
    FB_MPI_CHEAPEST,
    FB_MPI_CLOSE,
    FB_MPI_DISMISS
} fb_mpi_request_kind;

/* Sent as it is. */
typedef struct {
    fb_mpi_request_kind kind;
    uint64_t scan; /* which of the open scans */
    size_t count;  /* rows to index, or queries to answer */
    size_t k;
    bool gpu;
    /* FB_MPI_OPEN only */
    size_t features, threads;
    bool distinct, shard;
    char backend[32], kernel[64];
} fb_mpi_request;

/* One rank's part of a scan. Starts as {0}, with the back end. */
typedef struct {
    const fb_scan_backend *backend; /* NULL if this rank has none of the name ordered */
    fb_scan *index;                 /* NULL for an empty shard */
    fb_matrix rows;                 /* all of them, or this rank's shard */
    size_t first_row;
    bool shard;
    fb_trace opening;
    float *own_rows, *own_costs; /* rank 0 borrows its caller's */
} fb_scan_part;

/* Rank 0's arguments and the room for its answer. The other ranks have none. */
typedef struct {
    const float *values; /* rows, queries or costs */
    fb_outside_query outside;
    fb_neighbor *answer;
} fb_mpi_request_data;

/* For rank 0: sends the request, and carries it out. */
fb_status fb_mpi_request_send(fb_mpi_group *group, const fb_mpi_request *request,
                              fb_scan_part *part, fb_mpi_request_data data, fb_trace *trace,
                              fb_error *error);

/* Fails on all ranks or on none. A part that failed to open is left closed. */
fb_status fb_mpi_request_answer(fb_mpi_group *group, const fb_mpi_request *request,
                                fb_scan_part *part, fb_mpi_request_data data, fb_trace *trace,
                                fb_error *error);

#endif
