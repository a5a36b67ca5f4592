/* A team of ranks. Rank 0 runs the program and gives orders; the others serve it, and get all
 * their data in messages. Messages cannot fail: the loss of a rank ends the whole team. */
#ifndef FB_BACKENDS_MPI_GROUP_H
#define FB_BACKENDS_MPI_GROUP_H

#include "index/index.h"

/* What carries the messages. None is empty, or longer than `piece_bytes`. */
struct fb_team {
    size_t rank, size;
    size_t piece_bytes;
    uint64_t scans_opened;
    void (*send)(fb_team *team, size_t to, const void *bytes, size_t length);
    /* Sleeps while there is nothing to receive. */
    void (*receive)(fb_team *team, size_t from, void *bytes, size_t length);
    /* From rank 0. May spin, so it suits ranks that have just agreed. */
    void (*broadcast)(fb_team *team, void *bytes, size_t length);
};

/* For rank 0, before a timed span: a barrier that wakes the other ranks and, with `gpu`, has each
 * start its GPU. Does nothing for a NULL team. */
fb_status fb_team_start(fb_team *team, bool gpu, fb_error *error);

/* For rank 0: lets the other ranks return from fb_team_serve. */
void fb_team_dismiss(fb_team *team);

/* For the other ranks. Rank 0 may open scans on any of `backends`, which ends in NULL. */
void fb_team_serve(fb_team *team, const fb_scan_backend *const *backends);

/* What fb_scan_open does when options->team is set: every rank opens `backend`, on a copy of the
 * rows or on its shard of them. A sharded scan answers only `nearest` and `graph`. */
fb_status fb_team_scan_open(const fb_scan_backend *backend, fb_matrix rows,
                            const fb_scan_options *options, fb_scan **scan, fb_trace *trace,
                            fb_error *error);

#endif
