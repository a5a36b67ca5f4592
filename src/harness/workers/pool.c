#include "harness/workers/pool.h"

#include "core/clock.h"
#include "core/process.h"
#include "launch/launch.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* For starting, preparing and checking, which a short `timeout` is not meant for. */
static const double least_untimed_limit_s = 300;

/* For a worker to end by itself, or for mpirun to clean up. */
static const double grace_s = 5;

typedef struct fb_pool_worker {
    bool gpu, ranked;
    fb_params params;
    pid_t process; /* 0 while it is not running; also its process group */
    int channel;
} worker;

static bool has_ended(const worker *self)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)self->process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* Hangs up, sends `signal_number` (0 for none), and returns the wait status. */
static int stop(worker *self, int signal_number)
{
    /* To kill(), 0 is the driver's own group and -1 is every process of the user. */
    if (self->process <= 1)
        return 0;
    if (self->channel != FB_NO_FILE)
        close(self->channel);
    kill(self->process, signal_number);
    for (const double deadline = fb_now() + grace_s; !has_ended(self) && fb_now() < deadline;)
        usleep(1000);
    kill(-self->process, SIGKILL);
    kill(self->process, SIGKILL);
    const int wait_status = fb_process_wait(self->process);
    self->process = 0;
    return wait_status;
}

static int stop_signal(const worker *self)
{
    return self->ranked ? SIGTERM : SIGKILL;
}

static fb_status explain_loss(worker *self, fb_error *error)
{
    const int wait_status = stop(self, 0);
    if (self->ranked)
        return fb_launch_explain(wait_status, error);
    if (!WIFSIGNALED(wait_status))
        return FB_FAIL(error, FB_FAILED, "the worker ended with status %d",
                       WEXITSTATUS(wait_status));
    const int cause = WTERMSIG(wait_status);
    return FB_FAIL(error, FB_FAILED, "the worker died of signal %d (%s)%s", cause, strsignal(cause),
                   cause == SIGKILL ? "; the machine may have run out of memory" : "");
}

static fb_status launch(worker *self, const char *channel_name, fb_error *error)
{
    const char *const arguments[] = {"forestbench", "worker", channel_name, NULL};
    fb_launch ranks = {0};
    if (self->ranked)
        FB_TRY(fb_launch_prepare(&ranks, &self->params, arguments + 1, error));
    /* /proc/self/exe stays true to the running build, even if its file is replaced. A group of its
     * own keeps Ctrl-C from failing a cell, and lets a timeout reach whatever the worker started.
     * Standard output is for the driver's results alone. */
    const fb_process process = {.arguments = self->ranked ? ranks.argv : arguments,
                                .path = self->ranked ? NULL : "/proc/self/exe",
                                .output = STDERR_FILENO,
                                .no_input = true,
                                .own_group = true,
                                .death_signal = stop_signal(self)};
    const int cause = fb_process_start(&process, &self->process);
    fb_launch_free(&ranks);
    return cause ? FB_FAIL(error, FB_FAILED, "cannot start a worker: %s", strerror(cause)) : FB_OK;
}

static fb_status await_call(worker *self, int listener, fb_error *error)
{
    const double deadline = fb_now() + least_untimed_limit_s;
    while ((self->channel = fb_channel_accept(listener, 0.05)) == FB_NO_FILE) {
        if (has_ended(self))
            return explain_loss(self, error);
        if (fb_now() > deadline) {
            stop(self, stop_signal(self));
            return FB_FAIL(error, FB_FAILED, "the worker did not start within %g s",
                           least_untimed_limit_s);
        }
    }
    return FB_OK;
}

static fb_status start(worker *self, fb_error *error)
{
    /* A worker that was lost while idle is no cell's fault. */
    if (self->process && fb_channel_wait(self->channel, 0))
        stop(self, stop_signal(self));
    if (self->process)
        return FB_OK;
    char name[FB_CHANNEL_NAME_SIZE];
    int listener;
    FB_TRY(fb_channel_listen(name, &listener, error));
    fb_status status = launch(self, name, error);
    if (status == FB_OK)
        status = await_call(self, listener, error);
    close(listener);
    return status;
}

static fb_status give_up_waiting(worker *self, fb_stage stage, double limit, fb_error *error)
{
    stop(self, stop_signal(self));
    if (stage == FB_STAGE_MEASURING)
        return FB_FAIL(error, FB_FAILED, "passed the timeout of %g s", limit);
    return FB_FAIL(error, FB_FAILED, "the %s took more than %g s",
                   stage == FB_STAGE_CHECKING ? "check" : "preparation", limit);
}

/* Sends an order and waits until it is done. */
static fb_status exchange(worker *self, const fb_worker_request *order, int file, fb_reply *reply,
                          fb_details *details, bool *timed_out, fb_error *error)
{
    if (!fb_channel_send(self->channel, order, sizeof *order, file))
        return explain_loss(self, error);
    const double timeout = order->timing.timeout ? order->timing.timeout : INFINITY;
    for (reply->stage = FB_STAGE_PREPARING; reply->stage != FB_STAGE_DONE;) {
        const double limit =
            reply->stage == FB_STAGE_MEASURING ? timeout : fmax(timeout, least_untimed_limit_s);
        *timed_out = !fb_channel_wait(self->channel, limit);
        if (*timed_out)
            return give_up_waiting(self, reply->stage, limit, error);
        int details_file;
        if (!fb_channel_receive(self->channel, reply, sizeof *reply, &details_file))
            return explain_loss(self, error);
        FB_TRY(fb_channel_take_details(details_file, reply, details, error));
    }
    *error = reply->error;
    return reply->error.status;
}

static bool suits(const worker *self, const fb_variant *variant)
{
    const fb_params *mine = &self->params, *wanted = &variant->values;
    if (self->gpu != variant->gpu || self->ranked != fb_launch_wanted(wanted))
        return false;
    return !self->ranked ||
           (mine->ranks == wanted->ranks && strcmp(mine->hostfile, wanted->hostfile) == 0 &&
            strcmp(mine->mpirun_args, wanted->mpirun_args) == 0);
}

/* NULL if memory is short. */
static worker *worker_for(fb_pool *pool, const fb_variant *variant)
{
    for (size_t i = 0; i < pool->count; i++) {
        if (suits(&pool->workers[i], variant))
            return &pool->workers[i];
    }
    if (!fb_reserve(&pool->workers, &pool->capacity, pool->count + 1, sizeof(worker)))
        return NULL;
    pool->workers[pool->count] = (worker){.gpu = variant->gpu,
                                          .ranked = fb_launch_wanted(&variant->values),
                                          .params = variant->values};
    return &pool->workers[pool->count++];
}

static fb_status run_on(worker *self, const fb_worker_request *order, int file, fb_result *result,
                        bool *timed_out, fb_error *error)
{
    const double before = fb_now();
    FB_TRY(start(self, error));
    const double startup_s = fb_now() - before;
    fb_reply reply = {0};
    const fb_status status =
        exchange(self, order, file, &reply, &result->details, timed_out, error);
    result->measurement = reply.measurement;
    result->measurement.startup_s += startup_s;
    /* A CUDA error spoils its context, and a failed method may have left anything behind. */
    if (status == FB_FAILED || status == FB_NO_MEMORY)
        stop(self, 0);
    return status;
}

/* Under Slurm, the next group of ranks would wait for the nodes that the idle ones hold. */
static void make_room_for(fb_pool *pool, const worker *next)
{
    if (!next || !next->ranked || !fb_launch_under_slurm())
        return;
    for (worker *each = pool->workers; each < pool->workers + pool->count; each++) {
        if (each->ranked && each != next)
            stop(each, 0);
    }
}

static size_t count_gpu_processes(const fb_pool *pool, const worker *next)
{
    size_t count = 0;
    for (const worker *each = pool->workers; each < pool->workers + pool->count; each++) {
        if (each->gpu && (each->process || each == next))
            count += each->params.ranks;
    }
    return count;
}

void fb_pool_run(fb_pool *pool, fb_worker_request *order, int file, fb_result *result)
{
    *result = (fb_result){0};
    fb_error error = {0};
    bool timed_out = false;
    worker *self = worker_for(pool, &order->cell.variant);
    make_room_for(pool, self);
    order->gpu_processes = count_gpu_processes(pool, self);
    const fb_status status =
        self ? run_on(self, order, file, result, &timed_out, &error) : FB_OUT_OF_MEMORY(&error);
    const char *reason = status == FB_OK ? result->measurement.outcome.wrong : error.message;
    memcpy(result->reason, reason, strlen(reason) + 1);
    if (status == FB_OK)
        result->verdict = *reason ? FB_CELL_WRONG : FB_CELL_OK;
    else if (status == FB_UNAVAILABLE)
        result->verdict = FB_CELL_SKIPPED;
    else
        result->verdict = timed_out ? FB_CELL_TIMEOUT : FB_CELL_FAILED;
}

void fb_pool_close(fb_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        stop(&pool->workers[i], 0);
    free(pool->workers);
    *pool = (fb_pool){0};
}

fb_status fb_pool_describe_gpu(fb_gpu_info *gpu, fb_error *error)
{
    if (!fb_gpu())
        return fb_gpu_describe(gpu, error); /* which only says that there is no CUDA */
    worker self = {0};
    const fb_worker_request order = {.kind = FB_WORKER_DESCRIBE_GPU,
                                     .timing.timeout = least_untimed_limit_s};
    fb_reply reply = {0};
    bool timed_out;
    FB_TRY(start(&self, error));
    const fb_status status =
        exchange(&self, &order, FB_NO_FILE, &reply, &(fb_details){0}, &timed_out, error);
    stop(&self, 0);
    *gpu = reply.gpu;
    return status;
}
