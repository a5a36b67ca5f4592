/* What a call needs besides its input: threads, a GPU stream with its memory, ranks, and a record
 * of the work. Indexes and models hold none of these, so several contexts may share one. */
#ifndef FB_CORE_CONTEXT_H
#define FB_CORE_CONTEXT_H

#include "core/error.h"
#include "core/memory.h"
#include "core/threads.h"
#include "core/trace.h"

#include <stdbool.h>

typedef struct fb_mpi_group fb_mpi_group;

/* Starts as {0}, and serves one call at a time. It keeps nothing that was computed from data. */
typedef struct fb_context {
    size_t threads;      /* the most that a call uses; 0 for `cores` */
    fb_mpi_group *group; /* further ranks to share the work with, or NULL */
    size_t gpu_slot;     /* which GPU to use, modulo their number */
    void *gpu_stream;    /* a cudaStream_t of the caller's; NULL for one of the context's own */
    fb_trace trace;

    /* Optional. Hears how far a long step has come, from 0 to 1, and returns false to stop it. */
    bool (*progress)(void *user, const char *step, double done);
    void *progress_user;

    /* Made when first needed. */
    int cores; /* that this process may use */
    fb_thread_pool *pool;
    char *scratch;
    struct fb_gpu_context *gpu;
    void (*close_gpu)(struct fb_gpu_context *gpu);
} fb_context;

/* Frees what the context made. It can be used again. */
void fb_context_close(fb_context *context);

fb_threads fb_context_threads(fb_context *context);

/* An arena that starts on the context's scratch memory, so that a small call allocates nothing.
 * Only one may be in use at a time. */
fb_arena fb_context_arena(fb_context *context);

/* For the calling thread only. FB_CANCELLED if the caller wants the work to stop. */
fb_status fb_context_poll(const fb_context *context, const char *step, double done,
                          fb_error *error);

/* Returns the record of the calls so far, and starts a new one. */
fb_trace fb_context_take_trace(fb_context *context);

#endif
