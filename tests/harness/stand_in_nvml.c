/* A stand-in for NVIDIA's management library: one card that draws 100 W. $NVML_REASONS sets its
 * throttle reasons and $NVML_PROCESSES its processes; with $NVML_CAPPED it is always at its power
 * limit. It has no memory clock and no thermal counter. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { NOT_SUPPORTED = 3 };

static unsigned long long setting(const char *name, unsigned long long preset)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : preset;
}

static unsigned long long nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (unsigned long long)now.tv_sec * 1000000000 + (unsigned long long)now.tv_nsec;
}

int nvmlInitWithFlags(unsigned flags)
{
    return flags == 0 && !getenv("NVML_BROKEN") ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    static int card;
    *device = &card;
    return index == 0 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetName(void *device, char *name, unsigned size)
{
    (void)device;
    snprintf(name, size, "Stand-in");
    return 0;
}

int nvmlDeviceGetClockInfo(void *device, int clock, unsigned *mhz)
{
    (void)device;
    *mhz = 1410;
    return clock == 1 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetEnforcedPowerLimit(void *device, unsigned *milliwatts)
{
    (void)device;
    *milliwatts = 250500;
    return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons)
{
    (void)device;
    *reasons = setting("NVML_REASONS", 0);
    return 0;
}

int nvmlDeviceGetViolationStatus(void *device, int policy, void *record)
{
    (void)device;
    unsigned long long *times = record;
    times[0] = nanoseconds();
    times[1] = getenv("NVML_CAPPED") ? times[0] : 77;
    return policy == 0 ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, void *records)
{
    (void)device, (void)records;
    *count = (unsigned)setting("NVML_PROCESSES", 1);
    return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void *device, unsigned long long *millijoules)
{
    (void)device;
    *millijoules = nanoseconds() / 10000;
    return 0;
}
