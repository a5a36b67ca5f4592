#include "core/trace.h"

#include "core/clock.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fb_trace_path(fb_trace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trace->path, sizeof trace->path, format, arguments);
    va_end(arguments);
}

void fb_trace_add(fb_trace *trace, const char *phase, double seconds)
{
    size_t i = 0;
    while (i < trace->phase_count && strcmp(trace->phases[i].name, phase) != 0)
        i++;
    if (i == FB_TRACE_PHASES)
        return;
    if (i == trace->phase_count) {
        snprintf(trace->phases[i].name, sizeof trace->phases[i].name, "%s", phase);
        trace->phases[i].seconds = 0;
        trace->phase_count++;
    }
    trace->phases[i].seconds += seconds;
}

double fb_trace_phase(fb_trace *trace, const char *name, double since)
{
    const double now = fb_now();
    fb_trace_add(trace, name, now - since);
    return now;
}
