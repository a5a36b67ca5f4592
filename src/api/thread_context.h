/* The context of the public functions that take none. */
#ifndef FB_API_THREAD_CONTEXT_H
#define FB_API_THREAD_CONTEXT_H

#include "core/context.h"

/* The calling thread's own, which is closed when that thread ends. */
fb_context *fb_thread_context(void);

#endif
