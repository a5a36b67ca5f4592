/* What a method did during one call: which code ran, and where the time went. */
#ifndef FB_CORE_TRACE_H
#define FB_CORE_TRACE_H

#include <stddef.h>

enum { FB_TRACE_PHASES = 16 };

/* Starts as {0}. */
typedef struct {
    char path[96];    /* the kernels that ran, such as "avx512-vnni int8 sweep" */
    double kernel_s;  /* time in GPU kernels, by the device's clock */
    size_t gpu_bytes; /* peak GPU memory */
    size_t phase_count;
    struct {
        char name[24];
        double seconds;
    } phases[FB_TRACE_PHASES];
} fb_trace;

void fb_trace_path(fb_trace *trace, const char *format, ...) __attribute__((format(printf, 2, 3)));

void fb_trace_add(fb_trace *trace, const char *phase, double seconds);

/* Adds the time since `since` (from fb_now) to the phase `name`, and returns the time now. */
double fb_trace_phase(fb_trace *trace, const char *name, double since);

#endif
