#include "api/public/contexts.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>

/* A callback may be slow: Python's waits for the interpreter's lock. */
static const double QUIET_S = 0.02;

typedef struct {
    fb_context head;
    fb_progress_callback *progress;
    void *user;
    const char *step; /* of the last report in this call, or NULL */
    double reported;
} public_context;

static _Thread_local fb_context own;
static pthread_key_t closer;
static bool has_closer;

static void close_context(void *context)
{
    fb_context_close(context);
}

static void make_closer(void)
{
    has_closer = pthread_key_create(&closer, close_context) == 0;
}

fb_context *fb_thread_context(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_closer);
    if (has_closer)
        pthread_setspecific(closer, &own);
    return &own;
}

fb_context *fb_context_enter(fb_context *given)
{
    if (!given)
        return fb_thread_context();
    ((public_context *)given)->step = NULL;
    return given;
}

fb_context *fb_context_new(void)
{
    public_context *context = calloc(1, sizeof *context);
    return (fb_context *)context;
}

static bool report(void *state, const char *step, double done)
{
    public_context *context = state;
    if (step == context->step && fb_now() < context->reported + QUIET_S)
        return true;
    const bool goes_on = context->progress(context->user, step, done);
    context->step = goes_on ? step : NULL;
    context->reported = fb_now();
    return goes_on;
}

void fb_context_set_progress(fb_context *context, fb_progress_callback *progress, void *user)
{
    public_context *whole = (public_context *)context;
    whole->progress = progress;
    whole->user = user;
    context->progress = progress ? report : NULL;
    context->progress_user = whole;
}

void fb_context_set_gpu(fb_context *context, size_t device, void *stream)
{
    if (device != context->gpu_slot)
        fb_context_close(context);
    context->gpu_slot = device;
    context->gpu_stream = stream;
}

void fb_context_free(fb_context *context)
{
    if (context)
        fb_context_close(context);
    free(context);
}
