#include "backends/mpi/messages.h"

#include "core/memory.h"

fb_slice fb_mpi_slice(const fb_mpi_group *group, size_t rank, size_t count)
{
    const size_t each = count / group->size;
    const size_t longer = count % group->size;
    return (fb_slice){rank * each + fb_min_size(rank, longer), each + (rank < longer)};
}

void fb_mpi_send(fb_mpi_group *group, size_t to, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += group->piece_bytes)
        group->send(group, to, (const char *)bytes + at,
                    fb_min_size(group->piece_bytes, length - at));
}

void fb_mpi_receive(fb_mpi_group *group, size_t from, void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += group->piece_bytes)
        group->receive(group, from, (char *)bytes + at,
                       fb_min_size(group->piece_bytes, length - at));
}

void fb_mpi_broadcast(fb_mpi_group *group, void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += group->piece_bytes)
        group->broadcast(group, (char *)bytes + at, fb_min_size(group->piece_bytes, length - at));
}

void fb_mpi_scatter(fb_mpi_group *group, void *items, size_t count, size_t size)
{
    if (group->rank != 0) {
        fb_mpi_receive(group, 0, items, fb_mpi_slice(group, group->rank, count).count * size);
        return;
    }
    for (size_t rank = 1; rank < group->size; rank++) {
        const fb_slice slice = fb_mpi_slice(group, rank, count);
        fb_mpi_send(group, rank, (char *)items + slice.first * size, slice.count * size);
    }
}

void fb_mpi_gather(fb_mpi_group *group, void *items, size_t count, size_t size)
{
    if (group->rank != 0) {
        fb_mpi_send(group, 0, items, fb_mpi_slice(group, group->rank, count).count * size);
        return;
    }
    for (size_t rank = 1; rank < group->size; rank++) {
        const fb_slice slice = fb_mpi_slice(group, rank, count);
        fb_mpi_receive(group, rank, (char *)items + slice.first * size, slice.count * size);
    }
}

static fb_status report_to_leader(fb_mpi_group *group, fb_status status, const fb_error *error)
{
    fb_mpi_send(group, 0, &status, sizeof status);
    if (status != FB_OK)
        fb_mpi_send(group, 0, error->message, sizeof error->message);
    fb_mpi_receive(group, 0, &status, sizeof status);
    return status;
}

fb_status fb_mpi_agree(fb_mpi_group *group, fb_status status, fb_error *error)
{
    if (group->rank != 0)
        return report_to_leader(group, status, error);
    for (size_t rank = 1; rank < group->size; rank++) {
        fb_error theirs;
        fb_mpi_receive(group, rank, &theirs.status, sizeof theirs.status);
        if (theirs.status == FB_OK)
            continue;
        fb_mpi_receive(group, rank, theirs.message, sizeof theirs.message);
        if (status == FB_OK)
            status = FB_FAIL(error, theirs.status, "rank %zu: %s", rank, theirs.message);
    }
    for (size_t rank = 1; rank < group->size; rank++)
        fb_mpi_send(group, rank, &status, sizeof status);
    return status;
}
