/* What Linux says about this machine and this process. What it does not say is 0 or "unknown". */
#ifndef FB_HARNESS_WORKERS_MACHINE_H
#define FB_HARNESS_WORKERS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

/* The value on the first line of a file such as /proc/cpuinfo that starts with `name`. */
bool fb_proc_field(const char *path, const char *name, char *value, size_t size);

void fb_cpu_name(char *name, size_t size);
size_t fb_machine_memory(void);

/* Processes other than this one that wanted a core throughout a few milliseconds. */
size_t fb_busy_processes(void);

/* The most resident memory of this process since the reset, in bytes. */
void fb_peak_memory_reset(void);
size_t fb_peak_memory(void);

/* When memory runs out, the kernel should end this process first. */
void fb_volunteer_for_oom_killer(void);

#endif
