#include "core/context.h"

#include <stdlib.h>

enum { SCRATCH_BYTES = 1 << 20 };

void fb_context_close(fb_context *context)
{
    if (context->gpu)
        context->close_gpu(context->gpu);
    fb_thread_pool_free(context->pool);
    free(context->scratch);
    context->scratch = NULL;
    context->gpu = NULL;
    context->pool = NULL;
}

fb_threads fb_context_threads(fb_context *context)
{
    if (!context->pool)
        context->pool = fb_thread_pool_create();
    if (!context->cores)
        context->cores = fb_thread_count(0);
    return (fb_threads){context->pool, context->threads ? (int)context->threads : context->cores};
}

fb_arena fb_context_arena(fb_context *context)
{
    if (!context->scratch)
        context->scratch = fb_alloc(SCRATCH_BYTES, 1);
    return (fb_arena){.spare = context->scratch,
                      .spare_bytes = context->scratch ? SCRATCH_BYTES : 0};
}

fb_status fb_context_poll(const fb_context *context, const char *step, double done, fb_error *error)
{
    if (!context->progress || context->progress(context->progress_user, step, done))
        return FB_OK;
    return FB_FAIL(error, FB_CANCELLED, "the work was cancelled");
}

fb_trace fb_context_take_trace(fb_context *context)
{
    const fb_trace trace = context->trace;
    context->trace = (fb_trace){0};
    return trace;
}
