/* The ranks merge in pairs, up a binomial tree, so the work on any one is count x k x log2(ranks)
 * steps. Lists travel in batches that stay in the cache. */
#include "backends/mpi/merge.h"

#include "backends/mpi/messages.h"
#include "core/memory.h"

#include <stdlib.h>

enum { BATCH_ENTRIES = 1 << 15 };

/* A pair has the same distance bits on every rank, so a repeat is an equal key. */
static void merge_list(fb_neighbor *ours, const fb_neighbor *theirs, size_t k, fb_neighbor *spare)
{
    if (fb_neighbor_key(theirs[0]) >= fb_neighbor_key(ours[k - 1]))
        return;
    memcpy(spare, ours, k * sizeof *spare);
    for (size_t i = 0; i < k; i++) {
        const uint64_t our_key = fb_neighbor_key(*spare);
        const uint64_t their_key = fb_neighbor_key(*theirs);
        ours[i] = *(our_key <= their_key ? spare : theirs);
        spare += our_key <= their_key;
        theirs += their_key <= our_key;
    }
}

typedef struct {
    fb_neighbor *lists;
    size_t count, k;
    size_t batch;          /* lists per message */
    fb_neighbor *incoming; /* one batch, then one spare list */
} merger;

static void hand_over(fb_mpi_group *group, size_t to, const merger *work)
{
    for (size_t first = 0; first < work->count; first += work->batch) {
        const size_t count = fb_min_size(work->batch, work->count - first);
        fb_mpi_send(group, to, work->lists + first * work->k,
                    count * work->k * sizeof *work->lists);
    }
}

static void take_over(fb_mpi_group *group, size_t from, const merger *work)
{
    const size_t k = work->k;
    fb_neighbor *spare = work->incoming + work->batch * k;
    for (size_t first = 0; first < work->count; first += work->batch) {
        const size_t count = fb_min_size(work->batch, work->count - first);
        fb_mpi_receive(group, from, work->incoming, count * k * sizeof *work->incoming);
        for (size_t i = 0; i < count; i++)
            merge_list(work->lists + (first + i) * k, work->incoming + i * k, k, spare);
    }
}

fb_status fb_mpi_merge(fb_mpi_group *group, fb_neighbor *lists, size_t count, size_t k,
                       fb_error *error)
{
    merger work = {lists, count, k, fb_divide_up(BATCH_ENTRIES, k), NULL};
    work.incoming = fb_alloc(work.batch + 1, k * sizeof *work.incoming);
    const fb_status status =
        fb_mpi_agree(group, work.incoming ? FB_OK : FB_OUT_OF_MEMORY(error), error);
    for (size_t step = 1; status == FB_OK && work.incoming && step < group->size; step *= 2) {
        if (group->rank & step) {
            hand_over(group, group->rank - step, &work);
            break;
        }
        if (group->rank + step < group->size)
            take_over(group, group->rank + step, &work);
    }
    free(work.incoming);
    return status;
}
