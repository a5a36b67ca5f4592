#include "harness/workers/machine.h"

#include "core/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool fb_proc_field(const char *path, const char *name, char *value, size_t size)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, stream))
        found = strncmp(line, name, strlen(name)) == 0;
    fclose(stream);
    if (found) {
        const char *rest = line + strlen(name);
        rest += strspn(rest, " \t:");
        snprintf(value, size, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    return found;
}

static size_t proc_number(const char *path, const char *name)
{
    char value[64];
    return fb_proc_field(path, name, value, sizeof value) ? strtoull(value, NULL, 10) : 0;
}

void fb_cpu_name(char *name, size_t size)
{
    const char *const path = "/proc/cpuinfo";
    char maker[32], part[32];
    if (fb_proc_field(path, "model name", name, size))
        return;
    if (fb_proc_field(path, "CPU implementer", maker, sizeof maker) &&
        fb_proc_field(path, "CPU part", part, sizeof part))
        snprintf(name, size, "Arm (implementer %s, part %s)", maker, part);
    else
        snprintf(name, size, "unknown");
}

size_t fb_machine_memory(void)
{
    return proc_number("/proc/meminfo", "MemTotal") * 1024;
}

/* The load average would still show the build that has just ended. */
size_t fb_busy_processes(void)
{
    size_t least = SIZE_MAX;
    for (int i = 0; i < 8 && least > 1; i++) {
        usleep(i > 0 ? 4000 : 0);
        least = fb_min_size(least, proc_number("/proc/stat", "procs_running"));
    }
    return least > 0 ? least - 1 : 0;
}

static void tell_kernel(const char *path, const char *value)
{
    FILE *stream = fopen(path, "we");
    if (stream) {
        fputs(value, stream);
        fclose(stream);
    }
}

void fb_peak_memory_reset(void)
{
    tell_kernel("/proc/self/clear_refs", "5");
}

size_t fb_peak_memory(void)
{
    return proc_number("/proc/self/status", "VmHWM") * 1024;
}

void fb_volunteer_for_oom_killer(void)
{
    tell_kernel("/proc/self/oom_score_adj", "1000");
}
