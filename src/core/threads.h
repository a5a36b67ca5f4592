/* Threads come from OpenMP. */
#ifndef FB_CORE_THREADS_H
#define FB_CORE_THREADS_H

#include <stddef.h>

/* `requested`, or for 0 every core that this process may use (OMP_NUM_THREADS is obeyed). */
int fb_thread_count(size_t requested);

/* Wakes the threads and waits, for 50 ms at most, until each has a core. After a sleep the system
 * may start two on one core, and every barrier then costs a time slice until it moves one. */
void fb_threads_settle(size_t requested);

#endif
