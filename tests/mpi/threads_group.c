#include "threads_group.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { MOST_RANKS = 8 };

/* A sender waits until its message is taken, as MPI allows, so a protocol that counts on
 * buffering hangs here. */
typedef struct {
    sem_t offered, taken;
    const void *bytes;
    size_t length;
} channel;

static channel channels[MOST_RANKS][MOST_RANKS];
static fb_mpi_group ranks[MOST_RANKS];
static pthread_t threads[MOST_RANKS];
static const fb_backend *const *served;
static _Thread_local size_t own_rank;

static void send_piece(fb_mpi_group *group, size_t to, const void *bytes, size_t length)
{
    if (length == 0 || length > group->piece_bytes)
        abort();
    channel *line = &channels[group->rank][to];
    line->bytes = bytes;
    line->length = length;
    sem_post(&line->offered);
    sem_wait(&line->taken);
}

static void receive_piece(fb_mpi_group *group, size_t from, void *bytes, size_t length)
{
    channel *line = &channels[from][group->rank];
    sem_wait(&line->offered);
    if (length != line->length)
        abort();
    memcpy(bytes, line->bytes, length);
    sem_post(&line->taken);
}

static void broadcast_piece(fb_mpi_group *group, void *bytes, size_t length)
{
    if (group->rank != 0)
        receive_piece(group, 0, bytes, length);
    for (size_t to = 1; group->rank == 0 && to < group->size; to++)
        send_piece(group, to, bytes, length);
}

static void *serve(void *argument)
{
    fb_mpi_group *group = argument;
    own_rank = group->rank;
    fb_mpi_group_serve(group, served);
    return NULL;
}

fb_mpi_group *threads_group_start(size_t size, size_t piece_bytes,
                                  const fb_backend *const *backends)
{
    served = backends;
    for (size_t rank = 0; rank < size; rank++) {
        ranks[rank] = (fb_mpi_group){rank,          size,           piece_bytes, .send = send_piece,
                                     receive_piece, broadcast_piece};
        for (size_t to = 0; to < size; to++) {
            sem_init(&channels[rank][to].offered, 0, 0);
            sem_init(&channels[rank][to].taken, 0, 0);
        }
    }
    for (size_t rank = 1; rank < size; rank++) {
        if (pthread_create(&threads[rank], NULL, serve, &ranks[rank]) != 0)
            abort();
    }
    return &ranks[0];
}

void threads_group_stop(void)
{
    fb_mpi_group_dismiss(&ranks[0]);
    for (size_t rank = 1; rank < ranks[0].size; rank++)
        pthread_join(threads[rank], NULL);
}

size_t threads_group_rank(void)
{
    return own_rank;
}
