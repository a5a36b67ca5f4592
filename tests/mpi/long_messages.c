/* Broadcasts, gathers and scatters through real MPI, and checks every byte.
 *
 *     mpirun -n RANKS long-messages BYTES_PER_RANK [PIECE_BYTES]
 *
 * The test suite lowers the piece size. Passing 2^31 elements for real takes 9 GB of memory:
 *
 *     mpirun -n 2 long-messages 2200000000
 */
#include "backends/mpi/messages.h"
#include "backends/mpi/world.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>

/* Does not repeat, so a piece in the wrong place shows. */
static uint8_t byte_at(size_t position)
{
    return (uint8_t)(position * UINT64_C(0x9e3779b97f4a7c15) >> 56);
}

static fb_status expect_bytes(const uint8_t *bytes, fb_slice slice, const char *step,
                              fb_error *error)
{
    for (size_t i = 0; i < slice.count; i++) {
        if (bytes[i] != byte_at(slice.first + i))
            return FB_FAIL(error, FB_FAILED, "byte %zu is wrong after the %s", i, step);
    }
    return FB_OK;
}

static fb_status exchange(fb_mpi_group *group, uint8_t *bytes, size_t total, fb_error *error)
{
    const fb_slice whole = {0, total};
    const fb_slice own = fb_mpi_slice(group, group->rank, total);
    for (size_t i = 0; group->rank == 0 && i < total; i++)
        bytes[i] = byte_at(i);
    fb_mpi_broadcast(group, bytes, total);
    FB_TRY(fb_mpi_agree(group, expect_bytes(bytes, whole, "broadcast", error), error));

    fb_mpi_scatter(group, bytes, total, 1);
    FB_TRY(fb_mpi_agree(group, expect_bytes(bytes, own, "scatter", error), error));

    memset(bytes + own.count, 0, total - own.count);
    fb_mpi_gather(group, bytes, total, 1);
    return fb_mpi_agree(group, expect_bytes(bytes, group->rank == 0 ? whole : own, "gather", error),
                        error);
}

int main(int argc, char **argv)
{
    uint64_t each, piece = 0;
    if (argc < 2 || !fb_parse_unsigned(argv[1], &each) ||
        (argc > 2 && !fb_parse_unsigned(argv[2], &piece)))
        return 2;
    fb_mpi_group *group = fb_world_join();
    if (piece > 0)
        group->piece_bytes = piece;
    const size_t total = each * group->size + 1;
    uint8_t *bytes = calloc(total, 1);
    if (!bytes)
        return 1;
    fb_error error = {0};
    const fb_status status = exchange(group, bytes, total, &error);
    if (group->rank == 0)
        printf("%zu bytes: %s\n", total, status == FB_OK ? "all arrived" : error.message);
    free(bytes);
    fb_world_leave();
    return status != FB_OK;
}
