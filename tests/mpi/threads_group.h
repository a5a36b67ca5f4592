/* A group whose ranks are threads of the test, so that sanitizers see all of them. */
#ifndef FB_TESTS_THREADS_GROUP_H
#define FB_TESTS_THREADS_GROUP_H

#include "backends/mpi/group.h"

/* Returns rank 0; the others serve `backends`. One group at a time. */
fb_mpi_group *threads_group_start(size_t size, size_t piece_bytes,
                                  const fb_backend *const *backends);
void threads_group_stop(void);

/* The rank of the calling thread. */
size_t threads_group_rank(void);

#endif
