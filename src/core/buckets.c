#include "core/buckets.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const uint32_t *keys;
    uint32_t *places, *counters; /* each piece of the keys has a counter for each bucket */
    size_t buckets, grain;
} bucket_sort;

static void count_keys(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const bucket_sort sort = *(bucket_sort *)state;
    uint32_t *counters = sort.counters + first / sort.grain * sort.buckets;
    memset(counters, 0, sort.buckets * sizeof *counters);
    for (size_t i = first; i < end; i++)
        counters[sort.keys[i]]++;
}

static void place_keys(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const bucket_sort sort = *(bucket_sort *)state;
    uint32_t *counters = sort.counters + first / sort.grain * sort.buckets;
    for (size_t i = first; i < end; i++)
        sort.places[counters[sort.keys[i]]++] = (uint32_t)i;
}

void fb_sort_into_buckets(const uint32_t *keys, size_t count, size_t buckets, uint32_t *places,
                          uint32_t *starts, fb_threads threads)
{
    size_t pieces = fb_min_size(count / (4 * buckets + 16384), 2 * (size_t)threads.count);
    uint32_t *counters = pieces > 1 ? fb_alloc(pieces, buckets * sizeof *counters) : NULL;
    pieces = counters ? pieces : 1;
    /* One piece counts in `starts`, whose entries each end up at the next bucket's start. */
    bucket_sort sort = {keys, places, counters ? counters : starts + 1, buckets,
                        fb_max_size(fb_divide_up(count, pieces), 1)};
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    fb_parallel_for(threads, count, sort.grain, count_keys, &sort);
    pieces = fb_divide_up(count, sort.grain);
    uint32_t place = 0;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        for (size_t piece = 0; piece < pieces; piece++) {
            const uint32_t own = sort.counters[piece * buckets + bucket];
            sort.counters[piece * buckets + bucket] = place;
            place += own;
        }
        if (counters)
            starts[bucket + 1] = place;
    }
    fb_parallel_for(threads, count, sort.grain, place_keys, &sort);
    free(counters);
}
