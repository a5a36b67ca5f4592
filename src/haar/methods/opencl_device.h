/* An OpenCL device with a program on it. After a failure the calls do nothing, so check `status`
 * only before using a result. */
#ifndef FB_HAAR_METHODS_OPENCL_DEVICE_H
#define FB_HAAR_METHODS_OPENCL_DEVICE_H

#define CL_TARGET_OPENCL_VERSION 120

#include "core/error.h"

#include <CL/cl.h>
#include <stdbool.h>

enum { FB_CL_MOST_OBJECTS = 24 };

/* Starts as {0}. Close it even after a failure. */
typedef struct {
    fb_error status;
    char name[128];
    size_t local_bytes;
    size_t bytes; /* allocated */

    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffers[FB_CL_MOST_OBJECTS];
    cl_kernel kernels[FB_CL_MOST_OBJECTS];
    size_t largest_groups[FB_CL_MOST_OBJECTS]; /* of each kernel */
    size_t buffer_count, kernel_count;
} fb_cl;

typedef struct {
    const char *name; /* "auto", "gpu", "cpu", or a part of a device's name */
    bool doubles, images;
} fb_cl_wish;

/* Of the devices that answer to the name and have what is needed, the first GPU, or else the first.
 * FB_UNAVAILABLE if there is none. */
fb_status fb_cl_find(fb_cl_wish wish, cl_device_id *found, fb_error *error);

void fb_cl_open(fb_cl *cl, fb_cl_wish wish);
void fb_cl_close(fb_cl *cl);

static inline bool fb_cl_fine(const fb_cl *cl)
{
    return cl->status.status == FB_OK;
}

/* Copies out the first failure, and returns its status. */
fb_status fb_cl_result(const fb_cl *cl, fb_error *error);

void fb_cl_check(fb_cl *cl, cl_int code, const char *doing);

void fb_cl_build(fb_cl *cl, const char *source, const char *options);
cl_kernel fb_cl_kernel(fb_cl *cl, const char *name);

/* `contents` may be NULL. These last until the device is closed. */
cl_mem fb_cl_buffer(fb_cl *cl, size_t count, size_t size, const void *contents);
cl_mem fb_cl_image(fb_cl *cl, size_t width, size_t height, const int32_t *contents);

typedef struct {
    size_t size;
    const void *value;
} fb_cl_argument;

#define FB_CL_UINT(number) ((fb_cl_argument){sizeof(cl_uint), &(cl_uint){(cl_uint)(number)}})
#define FB_CL_MEMORY(buffer) ((fb_cl_argument){sizeof(cl_mem), &(buffer)})

/* Sets the kernel's arguments from number `first` on. */
#define FB_CL_SET(cl, kernel, first, ...)                                                          \
    fb_cl_set((cl), (kernel), (first), (const fb_cl_argument[]){__VA_ARGS__, {0}})
void fb_cl_set(fb_cl *cl, cl_kernel kernel, cl_uint first, const fb_cl_argument *arguments);

/* As the items of the first dimension, for a kernel that takes exactly one group of them. */
enum { FB_CL_ONE_GROUP = 1 };

/* Groups lie along the first dimension, which is rounded up to whole groups. `group` is a power of
 * two, and is halved until the device can run the kernel in it. */
typedef struct {
    size_t group, items[3];
} fb_cl_grid;

/* Unless `event` is NULL, it is replaced by this launch's. */
void fb_cl_launch(fb_cl *cl, cl_kernel kernel, fb_cl_grid grid, cl_event *event);

/* Waits for all that was launched. */
void fb_cl_read(fb_cl *cl, cl_mem buffer, size_t offset, size_t bytes, void *to);

/* Nanoseconds on the device, at CL_PROFILING_COMMAND_START or _END of a finished launch. */
uint64_t fb_cl_time(fb_cl *cl, cl_event event, cl_profiling_info which);

#endif
