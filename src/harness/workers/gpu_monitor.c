#include "harness/workers/gpu_monitor.h"

#include "core/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The energy counter moves about ten times a second. */
static const double shortest_energy_span_s = 1;

/* Less of the time than this under a limit disturbs nothing. */
static const double tolerated_share = 0.02;

static const double brief_cell_s = 0.05, shared_reading_s = 1;

/* From NVML's interface, in which every call returns 0 on success. */
enum { CLOCK_SM = 1, CLOCK_MEMORY = 2, POLICY_POWER = 0, POLICY_THERMAL = 1 };
enum { REASON_POWER = 0x4 | 0x80, REASON_HEAT = 0x20 | 0x40, REASON_HARDWARE = 0x8 };

typedef int any_call(void);

static any_call *find_call(void *library, const char *name)
{
    any_call *call;
    void *address = dlsym(library, name);
    memcpy(&call, &address, sizeof call);
    return call;
}

/* Whether the library has the function, which takes `types`, and it succeeds on the arguments. */
#define ASK(library, name, types, ...)                                                             \
    (find_call(library, name) &&                                                                   \
     ((int(*) types)(void (*)(void))find_call(library, name))(__VA_ARGS__) == 0)

/* CUDA and NVML number the cards differently, so they meet at the bus address. */
static bool address_in_use(char *address, int size)
{
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    int device;
    const bool found = cuda && ASK(cuda, "cuCtxGetDevice", (int *), &device) &&
                       ASK(cuda, "cuDeviceGetPCIBusId", (char *, int, int), address, size, device);
    if (cuda)
        dlclose(cuda);
    return found;
}

static void *find_device(void *nvml)
{
    char address[32];
    unsigned count;
    void *device;
    if (address_in_use(address, sizeof address) &&
        ASK(nvml, "nvmlDeviceGetHandleByPciBusId_v2", (const char *, void **), address, &device))
        return device;
    if (ASK(nvml, "nvmlDeviceGetCount_v2", (unsigned *), &count) && count == 1 &&
        ASK(nvml, "nvmlDeviceGetHandleByIndex_v2", (unsigned, void **), 0, &device))
        return device;
    return NULL;
}

static void open_monitor(fb_gpu_monitor *monitor)
{
    monitor->tried = true;
    void *nvml = monitor->library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_NODELETE);
    if (nvml && ASK(nvml, "nvmlInitWithFlags", (unsigned), 0))
        monitor->device = find_device(nvml);
    if (monitor->device && !ASK(nvml, "nvmlDeviceGetName", (void *, char *, unsigned),
                                monitor->device, monitor->name, sizeof monitor->name))
        *monitor->name = '\0';
}

static double seconds_limited(const fb_gpu_monitor *monitor, int policy)
{
    unsigned long long times[2]; /* now, and the nanoseconds under this limit so far */
    return ASK(monitor->library, "nvmlDeviceGetViolationStatus", (void *, int, void *),
               monitor->device, policy, times)
               ? (double)times[1] * 1e-9
               : NAN;
}

static double count_processes(const fb_gpu_monitor *monitor)
{
    enum { MOST = 256, WORDS_EACH = 4 };
    uint64_t records[MOST][WORDS_EACH];
    unsigned count = MOST;
    return ASK(monitor->library, "nvmlDeviceGetComputeRunningProcesses_v3",
               (void *, unsigned *, void *), monitor->device, &count, records)
               ? (double)count
               : NAN;
}

static double clock_mhz(const fb_gpu_monitor *monitor, int clock)
{
    unsigned mhz;
    return ASK(monitor->library, "nvmlDeviceGetClockInfo", (void *, int, unsigned *),
               monitor->device, clock, &mhz)
               ? (double)mhz
               : NAN;
}

static double power_limit_w(const fb_gpu_monitor *monitor)
{
    unsigned milliwatts;
    return ASK(monitor->library, "nvmlDeviceGetEnforcedPowerLimit", (void *, unsigned *),
               monitor->device, &milliwatts)
               ? milliwatts * 1e-3
               : NAN;
}

static unsigned long long reasons_now(const fb_gpu_monitor *monitor)
{
    unsigned long long reasons;
    return ASK(monitor->library, "nvmlDeviceGetCurrentClocksThrottleReasons",
               (void *, unsigned long long *), monitor->device, &reasons)
               ? reasons
               : 0;
}

static fb_gpu_reading read_counters(const fb_gpu_monitor *monitor)
{
    unsigned long long millijoules;
    const bool has_energy = ASK(monitor->library, "nvmlDeviceGetTotalEnergyConsumption",
                                (void *, unsigned long long *), monitor->device, &millijoules);
    fb_gpu_reading reading = {fb_now(), .energy_j = has_energy ? (double)millijoules * 1e-3 : NAN};
    reading.power_capped_s = seconds_limited(monitor, POLICY_POWER);
    reading.too_hot_s = seconds_limited(monitor, POLICY_THERMAL);
    reading.processes = count_processes(monitor);
    return reading;
}

void fb_gpu_monitor_begin(fb_gpu_monitor *monitor, double expected_s)
{
    if (!monitor->tried)
        open_monitor(monitor);
    monitor->resting =
        expected_s < brief_cell_s && fb_now() - monitor->before.time < shared_reading_s;
    if (monitor->device && !monitor->resting)
        monitor->before = read_counters(monitor);
}

static void mark(fb_gpu_state *state, bool happened, const char *cause)
{
    const size_t length = strlen(state->disturbed);
    if (happened)
        snprintf(state->disturbed + length, sizeof state->disturbed - length, "%s%s",
                 length ? "; " : "", cause);
}

fb_gpu_state fb_gpu_monitor_end(fb_gpu_monitor *monitor, size_t runs, double seconds,
                                size_t own_processes)
{
    if (!monitor->device)
        return (fb_gpu_state){0};
    if (monitor->resting && seconds < brief_cell_s)
        return monitor->latest;
    /* These come first, because they change once the card is idle. */
    const unsigned long long reasons = reasons_now(monitor);
    fb_gpu_state state = {true, clock_mhz(monitor, CLOCK_SM), clock_mhz(monitor, CLOCK_MEMORY),
                          power_limit_w(monitor), .energy_j = NAN};
    const fb_gpu_reading before = monitor->before, after = read_counters(monitor);
    const double span = after.time - before.time,
                 processes = fmax(before.processes, after.processes);
    state.other_processes =
        processes < (double)own_processes ? 0 : processes - (double)own_processes;
    if (seconds >= shortest_energy_span_s && !monitor->resting)
        state.energy_j =
            (after.energy_j - before.energy_j) * fmin(seconds / span, 1) / (double)runs;
    mark(&state,
         (reasons & REASON_POWER) ||
             after.power_capped_s - before.power_capped_s > tolerated_share * span,
         "power cap");
    mark(&state,
         (reasons & REASON_HEAT) || after.too_hot_s - before.too_hot_s > tolerated_share * span,
         "heat");
    mark(&state, reasons & REASON_HARDWARE, "hardware slow-down");
    mark(&state, state.other_processes > 0, "other process");
    return monitor->latest = state;
}

void fb_gpu_monitor_close(fb_gpu_monitor *monitor)
{
    any_call *shut_down = monitor->library ? find_call(monitor->library, "nvmlShutdown") : NULL;
    if (shut_down)
        shut_down();
    if (monitor->library)
        dlclose(monitor->library);
    *monitor = (fb_gpu_monitor){0};
}
