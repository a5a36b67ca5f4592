#include "core/threads.h"

#include "core/clock.h"

#include <omp.h>

int fb_thread_count(size_t requested)
{
    return requested ? (int)requested : omp_get_max_threads();
}

void fb_threads_settle(size_t requested)
{
    enum { BARRIERS = 4, QUICK_IN_A_ROW = 3 };
    const double quick_s = 1e-3, deadline = fb_now() + 0.05;
    const int threads = fb_thread_count(requested);
    if (threads > omp_get_num_procs())
        return;
    for (int quick = 0; quick < QUICK_IN_A_ROW && fb_now() < deadline;) {
        const double start = fb_now();
#pragma omp parallel num_threads(threads)
        for (int i = 0; i < BARRIERS; i++) {
#pragma omp barrier
        }
        quick = fb_now() - start < quick_s ? quick + 1 : 0;
    }
}
