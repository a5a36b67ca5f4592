/* What NVIDIA's management library (NVML) says of the card during a cell. The library comes with
 * the driver, and is loaded only if it is there. It is asked before and after the timed runs, and
 * never during one. */
#ifndef FB_HARNESS_WORKERS_GPU_MONITOR_H
#define FB_HARNESS_WORKERS_GPU_MONITOR_H

#include <stdbool.h>
#include <stddef.h>

/* One look at the card. What the card does not report is NaN. */
typedef struct {
    double time;
    double energy_j, power_capped_s, too_hot_s; /* counters that only grow */
    double processes;
} fb_gpu_reading;

/* Plain data. Numbers that the card does not report are NaN. */
typedef struct {
    bool known;
    double clock_mhz, memory_clock_mhz, power_limit_w, other_processes;
    double energy_j;    /* of one run, if the runs lasted long enough to tell */
    char disturbed[96]; /* why the times may be too long */
} fb_gpu_state;

/* Starts as {0}. */
typedef struct {
    bool tried;
    void *library, *device; /* no device: nothing can be read */
    char name[96];
    fb_gpu_reading before;
    bool resting; /* `before` is an earlier cell's */
    fb_gpu_state latest;
} fb_gpu_monitor;

/* Call it once CUDA has started, so that the card is the one in use. To ask the card takes longer
 * than a brief cell does, so such cells share their readings. `expected_s` may be infinite. */
void fb_gpu_monitor_begin(fb_gpu_monitor *monitor, double expected_s);

/* After `runs` timed runs of `seconds` in all. `own_processes` on the card belong to this
 * experiment. */
fb_gpu_state fb_gpu_monitor_end(fb_gpu_monitor *monitor, size_t runs, double seconds,
                                size_t own_processes);

void fb_gpu_monitor_close(fb_gpu_monitor *monitor);

#endif
