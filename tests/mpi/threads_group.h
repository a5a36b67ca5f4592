/* A team whose ranks are threads of the test, so that sanitizers see all of them. */
#ifndef FB_TESTS_THREADS_TEAM_H
#define FB_TESTS_THREADS_TEAM_H

#include "backends/mpi/group.h"

/* Returns rank 0; the others serve `backends`. One team at a time. */
fb_team *threads_team_start(size_t size, size_t piece_bytes,
                            const fb_scan_backend *const *backends);
void threads_team_stop(void);

/* The rank of the calling thread. */
size_t threads_team_rank(void);

#endif
