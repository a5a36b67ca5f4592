/* The other ranks' side of a group: they keep their parts of the open scans, and obey. */
#include "backends/mpi/messages.h"
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    uint64_t scan;
    fb_scan_part part;
} held_part;

typedef struct {
    fb_mpi_group *group;
    const fb_scan_backend *const *backends;
    held_part *held;
    size_t count, capacity;
} server;

/* Rank 0 has been told of any failure, and reports it. */
static bool obey(server *self, const fb_mpi_request *request, fb_scan_part *part)
{
    fb_trace trace = {0};
    fb_error error = {0};
    return fb_mpi_request_answer(self->group, request, part, (fb_mpi_request_data){0}, &trace,
                                 &error) == FB_OK;
}

static void open_scan(server *self, const fb_mpi_request *request)
{
    if (!fb_reserve(&self->held, &self->capacity, self->count + 1, sizeof *self->held)) {
        fb_error error = {0};
        fb_mpi_agree(self->group, FB_OUT_OF_MEMORY(&error), &error);
        return;
    }
    const fb_scan_backend *const *backend = self->backends;
    while (*backend && strcmp((*backend)->name, request->backend) != 0)
        backend++;
    held_part *held = &self->held[self->count];
    *held = (held_part){request->scan, {.backend = *backend}};
    self->count += obey(self, request, &held->part);
}

static void use_scan(server *self, const fb_mpi_request *request)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->held[i].scan != request->scan)
            continue;
        obey(self, request, &self->held[i].part);
        if (request->kind == FB_MPI_CLOSE)
            self->held[i] = self->held[--self->count];
        return;
    }
}

void fb_mpi_group_serve(fb_mpi_group *group, const fb_scan_backend *const *backends)
{
    server self = {.group = group, .backends = backends};
    for (;;) {
        fb_mpi_request request;
        fb_mpi_receive(group, 0, &request, sizeof request);
        if (request.kind == FB_MPI_DISMISS)
            break;
        if (request.kind == FB_MPI_START)
            obey(&self, &request, NULL);
        else if (request.kind == FB_MPI_OPEN)
            open_scan(&self, &request);
        else
            use_scan(&self, &request);
    }
    while (self.count > 0)
        use_scan(&self, &(fb_mpi_request){.kind = FB_MPI_CLOSE, .scan = self.held[0].scan});
    free(self.held);
}
