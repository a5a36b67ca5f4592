#include "core/threads.h"

#include <omp.h>

int fb_thread_count(size_t requested)
{
    return requested ? (int)requested : omp_get_max_threads();
}
