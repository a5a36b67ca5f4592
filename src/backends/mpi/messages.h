/* Messages of any length, and the steps that all ranks of a team take together. */
#ifndef FB_BACKENDS_MPI_MESSAGES_H
#define FB_BACKENDS_MPI_MESSAGES_H

#include "backends/mpi/group.h"

typedef struct {
    size_t first, count;
} fb_slice;

/* The part of `count` items that falls to a rank. Parts differ by one item at most, and may be
 * empty. Rank 0's comes first, so it can work in place. */
fb_slice fb_team_slice(const fb_team *team, size_t rank, size_t count);

void fb_team_send(fb_team *team, size_t to, const void *bytes, size_t length);
void fb_team_receive(fb_team *team, size_t from, void *bytes, size_t length);
void fb_team_broadcast(fb_team *team, void *bytes, size_t length);

/* On rank 0 `items` holds all `count` items of `size` bytes; on the others, their slice. */
void fb_team_scatter(fb_team *team, void *items, size_t count, size_t size);
void fb_team_gather(fb_team *team, void *items, size_t count, size_t size);

/* A barrier at which each rank says how it fared. If any failed, all return a failure, and rank 0
 * gets the error of the lowest such rank. */
fb_status fb_team_agree(fb_team *team, fb_status status, fb_error *error);

#endif
