/* What rank 0 asks of the group. Every rank, rank 0 too, carries a request out with the same code.
 */
#ifndef FB_BACKENDS_MPI_REQUESTS_H
#define FB_BACKENDS_MPI_REQUESTS_H

#include "backends/mpi/group.h"

typedef enum {
    FB_MPI_START,
    FB_MPI_BUILD,
    FB_MPI_NEAREST,
    FB_MPI_GRAPH,
    FB_MPI_OUTSIDE,
    FB_MPI_CHEAPEST,
    FB_MPI_BUILD_COSTS,
    FB_MPI_FREE_COSTS,
    FB_MPI_FREE,
    FB_MPI_DISMISS
} fb_mpi_request_kind;

/* Sent as it is. */
typedef struct {
    fb_mpi_request_kind kind;
    uint64_t index, costs; /* which of those that were built; 0 is none */
    size_t count;          /* rows to index, or queries to answer */
    size_t k, threads;
    bool gpu;    /* FB_MPI_START */
    bool groups; /* FB_MPI_CHEAPEST */
    /* FB_MPI_BUILD */
    size_t features;
    char backend[32];
    fb_index_options options;
} fb_mpi_request;

/* One rank's copy of some row costs. */
typedef struct fb_costs_part {
    uint64_t number;
    fb_row_costs *built;
    struct fb_costs_part *next;
    float values[];
} fb_costs_part;

/* One rank's part of an index. Starts as {0}, with the back end. */
typedef struct {
    const fb_backend *backend; /* NULL if this rank has none of the name requested */
    fb_index *index;           /* NULL for an empty shard */
    fb_matrix rows;            /* all of them, or this rank's shard */
    size_t first_row;
    bool shard;
    fb_trace building;
    float *own_rows; /* rank 0 borrows its caller's */
    fb_costs_part *costs;
} fb_index_part;

/* Rank 0's arguments and the room for its answer. The other ranks have none. */
typedef struct {
    const float *values; /* rows, queries or costs */
    const uint32_t *groups, *barred;
    fb_outside_query outside;
    fb_neighbor *answer;
} fb_mpi_request_data;

/* For rank 0: sends the request, and carries it out. */
fb_status fb_mpi_request_send(fb_mpi_group *group, fb_mpi_request request, fb_index_part *part,
                              fb_mpi_request_data data, fb_context *context, fb_error *error);

/* Fails on all ranks or on none. A part that could not be built is left empty. */
fb_status fb_mpi_request_answer(fb_mpi_group *group, const fb_mpi_request *request,
                                fb_index_part *part, fb_mpi_request_data data, fb_context *context,
                                fb_error *error);

#endif
