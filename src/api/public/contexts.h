/* The contexts of the public functions. */
#ifndef FB_API_PUBLIC_CONTEXTS_H
#define FB_API_PUBLIC_CONTEXTS_H

#include "core/context.h"

/* The calling thread's own, which is closed when that thread ends. */
fb_context *fb_thread_context(void);

/* Starts a public call: the caller's context, or for NULL the thread's own. */
fb_context *fb_context_enter(fb_context *given);

#endif
