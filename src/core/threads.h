/* Threads come from OpenMP. */
#ifndef FB_CORE_THREADS_H
#define FB_CORE_THREADS_H

#include <stddef.h>

/* `requested`, or for 0 every core that this process may use (OMP_NUM_THREADS is obeyed). */
int fb_thread_count(size_t requested);

#endif
