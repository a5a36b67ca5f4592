/* forestbench info: what this build can do on this machine. */
#include "cli/command.h"
#include "core/threads.h"
#include "gpu/gpu.h"
#include "methods/method.h"

#include <stdio.h>

static fb_status run_info(const fb_call *call, fb_error *error)
{
    (void)call;
    (void)error;
    printf("version: %s\nthreads: %d\n\nmethods:\n", FB_VERSION, fb_thread_count(0));
    for (size_t i = 0; i < fb_method_count; i++) {
        const fb_method *method = fb_methods[i];
        fb_gpu_info gpu;
        fb_error reason;
        if (method->gpu && fb_gpu_describe(&gpu, &reason) != FB_OK)
            printf("  %-16s unavailable: %s\n", method->name, reason.message);
        else
            printf("  %-16s available: %s\n", method->name, method->summary);
    }
    return FB_OK;
}

const fb_command fb_command_info = {
    .name = "info",
    .summary = "list the methods, and whether each can run on this machine",
    .run = run_info,
};
