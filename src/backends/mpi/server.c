/* The other ranks' side of a group: they keep their parts of the indexes, and answer. */
#include "backends/mpi/messages.h"
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    uint64_t index;
    fb_index_part part;
} held_part;

typedef struct {
    fb_mpi_group *group;
    const fb_backend *const *backends;
    fb_context context;
    held_part *held;
    size_t count, capacity;
} server;

/* Rank 0 has been told of any failure, and reports it. */
static bool answer(server *self, const fb_mpi_request *request, fb_index_part *part)
{
    fb_error error = {0};
    return fb_mpi_request_answer(self->group, request, part, (fb_mpi_request_data){0},
                                 &self->context, &error) == FB_OK;
}

static void build_index(server *self, const fb_mpi_request *request)
{
    if (!fb_reserve(&self->held, &self->capacity, self->count + 1, sizeof *self->held)) {
        fb_error error = {0};
        fb_mpi_agree(self->group, FB_OUT_OF_MEMORY(&error), &error);
        return;
    }
    const fb_backend *const *backend = self->backends;
    while (*backend && strcmp((*backend)->name, request->backend) != 0)
        backend++;
    held_part *held = &self->held[self->count];
    *held = (held_part){request->index, {.backend = *backend}};
    self->count += answer(self, request, &held->part);
}

static void use_index(server *self, const fb_mpi_request *request)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->held[i].index != request->index)
            continue;
        answer(self, request, &self->held[i].part);
        if (request->kind == FB_MPI_FREE)
            self->held[i] = self->held[--self->count];
        return;
    }
}

void fb_mpi_group_serve(fb_mpi_group *group, const fb_backend *const *backends)
{
    server self = {.group = group, .backends = backends, .context = fb_mpi_context(group)};
    for (;;) {
        fb_mpi_request request;
        fb_mpi_receive(group, 0, &request, sizeof request);
        if (request.kind == FB_MPI_DISMISS)
            break;
        if (request.kind == FB_MPI_START)
            answer(&self, &request, NULL);
        else if (request.kind == FB_MPI_BUILD)
            build_index(&self, &request);
        else
            use_index(&self, &request);
    }
    while (self.count > 0)
        use_index(&self, &(fb_mpi_request){.kind = FB_MPI_FREE, .index = self.held[0].index});
    free(self.held);
    fb_context_close(&self.context);
}
