#ifndef FB_CORE_BUCKETS_H
#define FB_CORE_BUCKETS_H

#include "core/threads.h"

#include <stdint.h>

/* A stable counting sort. The numbers of the items whose key is b, which is below `buckets`, become
 * places[starts[b] .. starts[b + 1]). */
void fb_sort_into_buckets(const uint32_t *keys, size_t count, size_t buckets, uint32_t *places,
                          uint32_t *starts, fb_threads threads);

#endif
