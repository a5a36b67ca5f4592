#include "harness/workers/worker.h"

#include "backends/mpi/group.h"
#include "core/clock.h"
#include "core/threads.h"
#include "harness/workers/machine.h"
#include "harness/workers/repeats.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Warming up gains a longer run nothing, so it counts as measured. */
static const double longest_warmup_s = 1;

typedef struct {
    int channel;
    fb_context *context;

    /* For the current data set. */
    const fb_study *study;
    size_t input;
    fb_shared_input_view data;
    void *state;
    bool warm[FB_LIST_LIMIT]; /* by variant */
    double warm_size[FB_LIST_LIMIT], last_seconds[FB_LIST_LIMIT];
    size_t point, round; /* of the trial that is prepared; round 0 is none */

    fb_gpu_monitor monitor;
    fb_details details;
    fb_repeats repeats;
} worker;

static void leave_input(worker *self)
{
    if (self->state && self->study->release)
        self->study->release(self->state);
    free(self->state);
    self->state = NULL;
    fb_shared_input_unmap(&self->data);
    memset(self->warm, 0, sizeof self->warm);
    memset(self->warm_size, 0, sizeof self->warm_size);
    self->round = 0;
}

static fb_status enter_input(worker *self, const fb_worker_request *order, int file,
                             fb_error *error)
{
    if (self->state && self->input == order->input)
        return FB_OK;
    leave_input(self);
    self->input = order->input;
    FB_TRY(fb_study_find(order->study, &self->study, error));
    FB_TRY(fb_shared_input_map(&self->data, file, &order->layout, error));
    self->state = fb_alloc_zero(1, self->study->state_size);
    return self->state ? FB_OK : FB_OUT_OF_MEMORY(error);
}

static void announce(const worker *self, fb_stage stage)
{
    const fb_reply reply = {.stage = stage};
    fb_channel_send(self->channel, &reply, sizeof reply, FB_NO_FILE);
}

static void discard(const worker *self)
{
    if (!self->state)
        return;
    self->study->poison(self->state);
    if (self->study->discard)
        self->study->discard(self->state);
}

static fb_status run_once(worker *self, const fb_cell *cell, fb_outcome *outcome, double *seconds,
                          fb_error *error)
{
    discard(self);
    *outcome = (fb_outcome){0};
    for (size_t i = 0; i < FB_STUDY_COLUMNS; i++)
        outcome->values[i] = NAN;
    announce(self, FB_STAGE_MEASURING);
    FB_TRY(fb_mpi_group_start(self->context, cell->variant.gpu, error));
    self->context->threads = cell->variant.values.threads;
    if (cell->variant.threaded && !self->context->group)
        fb_threads_wake(fb_context_threads(self->context));
    fb_context_take_trace(self->context);
    const double start = fb_now();
    const fb_status status = self->study->measure(self->state, cell, outcome, error);
    *seconds = fb_now() - start;
    return status;
}

/* A GPU is also cold for a larger cell than it has seen, because its buffers have to grow. */
static bool is_warm(const worker *self, const fb_worker_request *order)
{
    return self->warm[order->variant] &&
           (!order->cell.variant.gpu || order->cell.point.size <= self->warm_size[order->variant]);
}

static fb_status measure(worker *self, const fb_worker_request *order, fb_measurement *result,
                         fb_error *error)
{
    fb_repeats *repeats = &self->repeats;
    fb_repeats_begin(repeats, self->study, &order->timing);
    const bool warm = is_warm(self, order);
    size_t warmups = warm ? 0 : order->timing.warmup;
    while (!fb_repeats_suffice(repeats)) {
        if (order->cell.variant.gpu && repeats->count == 0)
            fb_gpu_monitor_begin(&self->monitor,
                                 warm ? self->last_seconds[order->variant] : INFINITY);
        double seconds;
        FB_TRY(run_once(self, &order->cell, &result->outcome, &seconds, error));
        if (warmups > 0 && seconds < longest_warmup_s) {
            warmups--;
            continue;
        }
        warmups = 0;
        fb_repeats_add(repeats, &result->outcome, seconds);
    }
    /* An OpenCL method may have run on another device. */
    const char *device = result->outcome.device;
    if (order->cell.variant.gpu && (!*device || strstr(device, self->monitor.name)))
        result->gpu = fb_gpu_monitor_end(&self->monitor, repeats->count, repeats->seconds,
                                         order->gpu_processes);
    self->warm[order->variant] = true;
    self->last_seconds[order->variant] = repeats->seconds;
    self->warm_size[order->variant] = fmax(self->warm_size[order->variant], order->cell.point.size);
    fb_repeats_finish(repeats, result);
    return FB_OK;
}

static fb_status prepare(worker *self, fb_worker_request *order, fb_error *error)
{
    fb_cell *cell = &order->cell;
    memcpy(cell->parts, self->data.parts, sizeof cell->parts);
    cell->context = self->context;
    cell->same_trial = self->point == order->point && self->round == cell->round;
    self->round = 0;
    FB_TRY(self->study->prepare(self->state, cell, error));
    self->point = order->point;
    self->round = cell->round;
    return FB_OK;
}

/* Returns the time since `*since`, which becomes now. */
static double lap(double *since)
{
    const double start = *since;
    *since = fb_now();
    return *since - start;
}

static fb_status run_cell(worker *self, fb_worker_request *order, int file, fb_measurement *result,
                          fb_error *error)
{
    double time = fb_now();
    FB_TRY(enter_input(self, order, file, error));
    if (self->study->start)
        FB_TRY(self->study->start(&order->cell.variant, self->context, error));
    FB_TRY(fb_mpi_group_start(self->context, order->cell.variant.gpu, error));
    result->startup_s = lap(&time);

    FB_TRY(prepare(self, order, error));
    result->prepare_s = lap(&time);

    fb_peak_memory_reset();
    FB_TRY(measure(self, order, result, error));
    /* The mapped data set is the driver's. */
    const size_t peak = fb_peak_memory();
    result->host_bytes = peak - fb_min_size(peak, self->data.size);

    announce(self, FB_STAGE_CHECKING);
    time = fb_now();
    FB_TRY(self->study->check(self->state, &order->cell, &result->outcome, error));
    if (self->study->describe && !*result->outcome.wrong)
        FB_TRY(self->study->describe(self->state, &order->cell, &self->details, error));
    result->check_s = lap(&time);
    return FB_OK;
}

static void serve(worker *self)
{
    fb_worker_request order;
    int file;
    while (fb_channel_receive(self->channel, &order, sizeof order, &file)) {
        fb_reply reply = {.stage = FB_STAGE_DONE};
        reply.error.status = order.kind == FB_WORKER_RUN
                                 ? run_cell(self, &order, file, &reply.measurement, &reply.error)
                                 : fb_gpu_describe(&reply.gpu, &reply.error);
        discard(self);
        if (file != FB_NO_FILE)
            close(file);
        fb_channel_send_done(self->channel, &reply, &self->details);
        fb_details_free(&self->details);
    }
}

fb_status fb_worker_serve(const char *channel_name, fb_context *context, fb_error *error)
{
    /* The parent is the driver, or an mpirun that dies with it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "forestbench");
    fb_volunteer_for_oom_killer();
    worker *self = calloc(1, sizeof *self);
    if (!self)
        return FB_OUT_OF_MEMORY(error);
    self->context = context;
    const fb_status status = fb_channel_connect(channel_name, &self->channel, error);
    if (status == FB_OK) {
        serve(self);
        leave_input(self);
        fb_gpu_monitor_close(&self->monitor);
        close(self->channel);
    }
    free(self);
    return status;
}
