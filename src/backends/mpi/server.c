/* The other ranks' side of a team: they keep their parts of the open scans, and obey. */
#include "backends/mpi/messages.h"
#include "backends/mpi/requests.h"
#include "core/memory.h"

#include <stdlib.h>

typedef struct {
    uint64_t scan;
    fb_scan_part part;
} held_part;

typedef struct {
    fb_team *team;
    const fb_scan_backend *const *backends;
    held_part *held;
    size_t count, capacity;
} server;

/* Rank 0 has been told of any failure, and reports it. */
static bool obey(server *self, const fb_order *order, fb_scan_part *part)
{
    fb_trace trace = {0};
    fb_error error = {0};
    return fb_order_obey(self->team, order, part, (fb_order_data){0}, &trace, &error) == FB_OK;
}

static void open_scan(server *self, const fb_order *order)
{
    if (!fb_reserve(&self->held, &self->capacity, self->count + 1, sizeof *self->held)) {
        fb_error error = {0};
        fb_team_agree(self->team, FB_OUT_OF_MEMORY(&error), &error);
        return;
    }
    const fb_scan_backend *const *backend = self->backends;
    while (*backend && strcmp((*backend)->name, order->backend) != 0)
        backend++;
    held_part *held = &self->held[self->count];
    *held = (held_part){order->scan, {.backend = *backend}};
    self->count += obey(self, order, &held->part);
}

static void use_scan(server *self, const fb_order *order)
{
    for (size_t i = 0; i < self->count; i++) {
        if (self->held[i].scan != order->scan)
            continue;
        obey(self, order, &self->held[i].part);
        if (order->kind == FB_ORDER_CLOSE)
            self->held[i] = self->held[--self->count];
        return;
    }
}

void fb_team_serve(fb_team *team, const fb_scan_backend *const *backends)
{
    server self = {.team = team, .backends = backends};
    for (;;) {
        fb_order order;
        fb_team_receive(team, 0, &order, sizeof order);
        if (order.kind == FB_ORDER_DISMISS)
            break;
        if (order.kind == FB_ORDER_START)
            obey(&self, &order, NULL);
        else if (order.kind == FB_ORDER_OPEN)
            open_scan(&self, &order);
        else
            use_scan(&self, &order);
    }
    while (self.count > 0)
        use_scan(&self, &(fb_order){.kind = FB_ORDER_CLOSE, .scan = self.held[0].scan});
    free(self.held);
}
