#include "api/thread_context.h"

#include <pthread.h>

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
