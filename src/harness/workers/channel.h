/* What the driver and a worker say to each other. Both are the same program, so structures travel
 * as they are. The line is a Unix socket with an abstract name, which reaches a worker under mpirun
 * and leaves no file behind; each end checks that the other belongs to the same user. */
#ifndef FB_HARNESS_WORKERS_CHANNEL_H
#define FB_HARNESS_WORKERS_CHANNEL_H

#include "backends/gpu/gpu.h"
#include "harness/plan/plan.h"
#include "harness/workers/gpu_monitor.h"
#include "studies/shared_input.h"

typedef enum { FB_WORKER_RUN, FB_WORKER_DESCRIBE_GPU } fb_worker_request_kind;

/* FB_WORKER_RUN comes with the shared input's file. Hanging up dismisses the worker. */
typedef struct {
    fb_worker_request_kind kind;
    char study[64];
    size_t input, variant, point;
    size_t gpu_processes; /* that the driver has running */
    fb_timing timing;
    fb_shared_input_layout layout;
    fb_cell cell;
} fb_worker_request;

typedef struct {
    fb_outcome outcome;
    double deviations[FB_STUDY_COLUMNS];
    size_t repeats, host_bytes;
    double startup_s, prepare_s, check_s;
    char repeats_ended[8]; /* with repeats = auto: width, budget or limit */
    double median_width;
    fb_gpu_state gpu;
} fb_measurement;

/* The worker announces each timed run and the check, so that the driver can time them out. */
typedef enum { FB_STAGE_PREPARING, FB_STAGE_MEASURING, FB_STAGE_CHECKING, FB_STAGE_DONE } fb_stage;

typedef struct {
    fb_stage stage;
    fb_error error; /* its status is FB_OK if the order was carried out */
    fb_measurement measurement;
    size_t detail_sizes[FB_DETAIL_KINDS]; /* they come end to end, in a file with the last reply */
    fb_gpu_info gpu;
} fb_reply;

enum { FB_CHANNEL_NAME_SIZE = 48, FB_NO_FILE = -1 };

fb_status fb_channel_listen(char name[FB_CHANNEL_NAME_SIZE], int *listener, fb_error *error);

/* FB_NO_FILE if nobody of this user called within `seconds`. */
int fb_channel_accept(int listener, double seconds);

fb_status fb_channel_connect(const char *name, int *channel, fb_error *error);

/* Whether there is something to receive, or the other end has gone, within `seconds`. */
bool fb_channel_wait(int channel, double seconds);

/* False if the other end has gone. `file` is FB_NO_FILE, or travels with the message. */
bool fb_channel_send(int channel, const void *message, size_t size, int file);

/* False if the other end has gone, or sent another size. `file` may be NULL. */
bool fb_channel_receive(int channel, void *message, size_t size, int *file);

/* Sends the last reply, with the details. If they cannot be sent, the reply says so. */
void fb_channel_send_done(int channel, fb_reply *reply, const fb_details *details);

/* Reads the details that came with a reply, and closes the file. */
fb_status fb_channel_take_details(int file, const fb_reply *reply, fb_details *details,
                                  fb_error *error);

#endif
