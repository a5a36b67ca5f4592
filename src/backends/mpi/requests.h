/* What rank 0 asks of the team. Every rank, rank 0 too, carries an order out with the same code. */
#ifndef FB_BACKENDS_MPI_REQUESTS_H
#define FB_BACKENDS_MPI_REQUESTS_H

#include "backends/mpi/group.h"

typedef enum {
    FB_ORDER_START,
    FB_ORDER_OPEN,
    FB_ORDER_NEAREST,
    FB_ORDER_GRAPH,
    FB_ORDER_OUTSIDE,
    FB_ORDER_SET_COSTS,
    FB_ORDER_CHEAPEST,
    FB_ORDER_CLOSE,
    FB_ORDER_DISMISS
} fb_order_kind;

/* Sent as it is. */
typedef struct {
    fb_order_kind kind;
    uint64_t scan; /* which of the open scans */
    size_t count;  /* rows to index, or queries to answer */
    size_t k;
    bool gpu;
    /* FB_ORDER_OPEN only */
    size_t features, threads;
    bool distinct, shard;
    char backend[32], kernel[64];
} fb_order;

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
} fb_order_data;

/* For rank 0: sends the order, and carries it out. */
fb_status fb_order_give(fb_team *team, const fb_order *order, fb_scan_part *part,
                        fb_order_data data, fb_trace *trace, fb_error *error);

/* Fails on all ranks or on none. A part that failed to open is left closed. */
fb_status fb_order_obey(fb_team *team, const fb_order *order, fb_scan_part *part,
                        fb_order_data data, fb_trace *trace, fb_error *error);

#endif
