#include "backends/mpi/messages.h"

#include "core/memory.h"

fb_slice fb_team_slice(const fb_team *team, size_t rank, size_t count)
{
    const size_t each = count / team->size;
    const size_t longer = count % team->size;
    return (fb_slice){rank * each + fb_min_size(rank, longer), each + (rank < longer)};
}

void fb_team_send(fb_team *team, size_t to, const void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += team->piece_bytes)
        team->send(team, to, (const char *)bytes + at, fb_min_size(team->piece_bytes, length - at));
}

void fb_team_receive(fb_team *team, size_t from, void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += team->piece_bytes)
        team->receive(team, from, (char *)bytes + at, fb_min_size(team->piece_bytes, length - at));
}

void fb_team_broadcast(fb_team *team, void *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += team->piece_bytes)
        team->broadcast(team, (char *)bytes + at, fb_min_size(team->piece_bytes, length - at));
}

void fb_team_scatter(fb_team *team, void *items, size_t count, size_t size)
{
    if (team->rank != 0) {
        fb_team_receive(team, 0, items, fb_team_slice(team, team->rank, count).count * size);
        return;
    }
    for (size_t rank = 1; rank < team->size; rank++) {
        const fb_slice slice = fb_team_slice(team, rank, count);
        fb_team_send(team, rank, (char *)items + slice.first * size, slice.count * size);
    }
}

void fb_team_gather(fb_team *team, void *items, size_t count, size_t size)
{
    if (team->rank != 0) {
        fb_team_send(team, 0, items, fb_team_slice(team, team->rank, count).count * size);
        return;
    }
    for (size_t rank = 1; rank < team->size; rank++) {
        const fb_slice slice = fb_team_slice(team, rank, count);
        fb_team_receive(team, rank, (char *)items + slice.first * size, slice.count * size);
    }
}

static fb_status report_to_leader(fb_team *team, fb_status status, const fb_error *error)
{
    fb_team_send(team, 0, &status, sizeof status);
    if (status != FB_OK)
        fb_team_send(team, 0, error->message, sizeof error->message);
    fb_team_receive(team, 0, &status, sizeof status);
    return status;
}

fb_status fb_team_agree(fb_team *team, fb_status status, fb_error *error)
{
    if (team->rank != 0)
        return report_to_leader(team, status, error);
    for (size_t rank = 1; rank < team->size; rank++) {
        fb_error theirs;
        fb_team_receive(team, rank, &theirs.status, sizeof theirs.status);
        if (theirs.status == FB_OK)
            continue;
        fb_team_receive(team, rank, theirs.message, sizeof theirs.message);
        if (status == FB_OK)
            status = FB_FAIL(error, theirs.status, "rank %zu: %s", rank, theirs.message);
    }
    for (size_t rank = 1; rank < team->size; rank++)
        fb_team_send(team, rank, &status, sizeof status);
    return status;
}
