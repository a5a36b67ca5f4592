/* The worker process, in which cells run. */
#ifndef FB_HARNESS_WORKERS_WORKER_H
#define FB_HARNESS_WORKERS_WORKER_H

#include "core/context.h"

/* Carries out the orders of the driver that listens on `channel_name`, until it hangs up. */
fb_status fb_worker_serve(const char *channel_name, struct fb_context *context, fb_error *error);

#endif
