#include "haar/methods/opencl_device.h"

#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, NAME_SIZE = 1024 };

static size_t list_devices(cl_device_id devices[MOST_DEVICES])
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < fb_min_size(platform_count, MOST_PLATFORMS); i++) {
        cl_uint more = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, (cl_uint)(MOST_DEVICES - count),
                           devices + count, &more) == CL_SUCCESS)
            count = fb_min_size(count + more, MOST_DEVICES);
    }
    return count;
}

/* For a property that is an unsigned number of any width, on a little-endian host. */
static uint64_t property(cl_device_id device, cl_device_info which)
{
    uint64_t value = 0;
    clGetDeviceInfo(device, which, sizeof value, &value, NULL);
    return value;
}

static bool is_of_type(cl_device_id device, cl_device_type wanted)
{
    return property(device, CL_DEVICE_TYPE) & wanted;
}

static const char *name_of(cl_device_id device, char name[NAME_SIZE])
{
    return clGetDeviceInfo(device, CL_DEVICE_NAME, NAME_SIZE, name, NULL) == CL_SUCCESS ? name : "";
}

static bool answers_to(cl_device_id device, const char *wanted)
{
    char name[NAME_SIZE];
    if (strcasecmp(wanted, "auto") == 0)
        return true;
    if (strcasecmp(wanted, "gpu") == 0)
        return is_of_type(device, CL_DEVICE_TYPE_GPU);
    if (strcasecmp(wanted, "cpu") == 0)
        return is_of_type(device, CL_DEVICE_TYPE_CPU);
    return strcasestr(name_of(device, name), wanted) != NULL;
}

/* NULL if it lacks nothing. */
static const char *lack_of(cl_device_id device, fb_cl_wish wish)
{
    if (!property(device, CL_DEVICE_AVAILABLE) || !property(device, CL_DEVICE_COMPILER_AVAILABLE))
        return "is not available, or has no compiler";
    if (wish.doubles && !property(device, CL_DEVICE_DOUBLE_FP_CONFIG))
        return "has no double precision, which OpenCV's cascades need";
    if (wish.images && !property(device, CL_DEVICE_IMAGE_SUPPORT))
        return "has no image memory; set tables = buffer";
    return NULL;
}

static int merit(cl_device_id device, fb_cl_wish wish)
{
    return 4 * answers_to(device, wish.name) + 2 * !lack_of(device, wish) +
           is_of_type(device, CL_DEVICE_TYPE_GPU);
}

fb_status fb_cl_find(fb_cl_wish wish, cl_device_id *found, fb_error *error)
{
    cl_device_id devices[MOST_DEVICES];
    const size_t count = list_devices(devices);
    if (count == 0)
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "there is no OpenCL device; install the GPU's driver, or PoCL for the CPU");
    *found = devices[0];
    for (size_t i = 1; i < count; i++) {
        if (merit(devices[i], wish) > merit(*found, wish))
            *found = devices[i];
    }
    char name[NAME_SIZE];
    if (!answers_to(*found, wish.name))
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "no OpenCL device matches '%s'; the first of %zu is %s", wish.name, count,
                       name_of(devices[0], name));
    const char *lack = lack_of(*found, wish);
    return lack ? FB_FAIL(error, FB_UNAVAILABLE, "%s %s", name_of(*found, name), lack) : FB_OK;
}

void fb_cl_check(fb_cl *cl, cl_int code, const char *doing)
{
    const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    if (code != CL_SUCCESS && fb_cl_fine(cl))
        fb_error_set(&cl->status, memory ? FB_NO_MEMORY : FB_FAILED,
                     "OpenCL error %d%s on %s, while %s", code, memory ? " (out of memory)" : "",
                     cl->name, doing);
}

fb_status fb_cl_result(const fb_cl *cl, fb_error *error)
{
    if (!fb_cl_fine(cl))
        fb_error_set(error, cl->status.status, "%s", cl->status.message);
    return cl->status.status;
}

void fb_cl_open(fb_cl *cl, fb_cl_wish wish)
{
    if (fb_cl_find(wish, &cl->id, &cl->status) != FB_OK)
        return;
    char name[NAME_SIZE];
    snprintf(cl->name, sizeof cl->name, "%.*s", (int)sizeof cl->name - 1, name_of(cl->id, name));
    cl->local_bytes = property(cl->id, CL_DEVICE_LOCAL_MEM_SIZE);
    cl_int code;
    cl->context = clCreateContext(NULL, 1, &cl->id, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        cl->queue = clCreateCommandQueue(cl->context, cl->id, CL_QUEUE_PROFILING_ENABLE, &code);
    fb_cl_check(cl, code, "starting it");
}

void fb_cl_close(fb_cl *cl)
{
    if (cl->queue)
        clFinish(cl->queue);
    while (cl->kernel_count > 0)
        clReleaseKernel(cl->kernels[--cl->kernel_count]);
    while (cl->buffer_count > 0)
        clReleaseMemObject(cl->buffers[--cl->buffer_count]);
    if (cl->program)
        clReleaseProgram(cl->program);
    if (cl->queue)
        clReleaseCommandQueue(cl->queue);
    if (cl->context)
        clReleaseContext(cl->context);
    *cl = (fb_cl){0};
}

static void add_build_log(fb_cl *cl)
{
    size_t size = 0;
    clGetProgramBuildInfo(cl->program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = fb_alloc_zero(size + 1, 1);
    if (!log)
        return;
    clGetProgramBuildInfo(cl->program, cl->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fb_error_set(&cl->status, FB_FAILED, "%s: %s", cl->status.message, log);
    free(log);
}

void fb_cl_build(fb_cl *cl, const char *source, const char *options)
{
    if (!fb_cl_fine(cl))
        return;
    cl_int code;
    cl->program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(cl->program, 1, &cl->id, options, NULL, NULL);
    fb_cl_check(cl, code, "compiling the kernels");
    if (code == CL_BUILD_PROGRAM_FAILURE)
        add_build_log(cl);
}

static size_t ask_largest_group(fb_cl *cl, cl_kernel kernel)
{
    size_t of_kernel = 1, sides[16] = {1};
    fb_cl_check(cl,
                clGetKernelWorkGroupInfo(kernel, cl->id, CL_KERNEL_WORK_GROUP_SIZE,
                                         sizeof of_kernel, &of_kernel, NULL),
                "asking for a kernel's largest group");
    fb_cl_check(cl,
                clGetDeviceInfo(cl->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL),
                "asking for its largest group");
    return fb_min_size(of_kernel, sides[0]);
}

cl_kernel fb_cl_kernel(fb_cl *cl, const char *name)
{
    if (!fb_cl_fine(cl))
        return NULL;
    cl_int code;
    cl_kernel kernel = clCreateKernel(cl->program, name, &code);
    fb_cl_check(cl, code, "loading a kernel");
    if (kernel) {
        cl->largest_groups[cl->kernel_count] = ask_largest_group(cl, kernel);
        cl->kernels[cl->kernel_count++] = kernel;
    }
    return kernel;
}

static cl_mem keep(fb_cl *cl, cl_mem memory, cl_int code, size_t bytes)
{
    fb_cl_check(cl, code, "allocating");
    if (memory)
        cl->buffers[cl->buffer_count++] = memory;
    cl->bytes += bytes;
    return memory;
}

cl_mem fb_cl_buffer(fb_cl *cl, size_t count, size_t size, const void *contents)
{
    if (!fb_cl_fine(cl))
        return NULL;
    const double bytes = (double)count * (double)size;
    const uint64_t largest = property(cl->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const uint64_t all = property(cl->id, CL_DEVICE_GLOBAL_MEM_SIZE);
    if (bytes > (double)largest || bytes + (double)cl->bytes > (double)all) {
        fb_error_set(&cl->status, FB_NO_MEMORY,
                     "the work needs a buffer of %.0f MiB after %zu MiB of others, but %s has %zu "
                     "MiB, and allows %zu in one; use fewer or smaller frames at a time",
                     bytes / (1 << 20), cl->bytes >> 20, cl->name, (size_t)(all >> 20),
                     (size_t)(largest >> 20));
        return NULL;
    }
    cl_int code;
    cl_mem buffer = clCreateBuffer(
        cl->context, contents ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE,
        fb_max_size(count, 1) * size, (void *)contents, &code);
    return keep(cl, buffer, code, count * size);
}

cl_mem fb_cl_image(fb_cl *cl, size_t width, size_t height, const int32_t *contents)
{
    if (!fb_cl_fine(cl))
        return NULL;
    const cl_image_format format = {CL_R, CL_SIGNED_INT32};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    cl_int code;
    cl_mem image = clCreateImage(cl->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format,
                                 &shape, (void *)contents, &code);
    return keep(cl, image, code, width * height * sizeof *contents);
}

void fb_cl_set(fb_cl *cl, cl_kernel kernel, cl_uint first, const fb_cl_argument *arguments)
{
    for (; arguments->size > 0 && fb_cl_fine(cl); arguments++)
        fb_cl_check(cl, clSetKernelArg(kernel, first++, arguments->size, arguments->value),
                    "setting an argument");
}

void fb_cl_launch(fb_cl *cl, cl_kernel kernel, fb_cl_grid grid, cl_event *event)
{
    if (!fb_cl_fine(cl))
        return;
    if (event && *event) {
        clReleaseEvent(*event);
        *event = NULL;
    }
    size_t number = 0;
    while (cl->kernels[number] != kernel)
        number++;
    while (grid.group > 1 && grid.group > cl->largest_groups[number])
        grid.group /= 2;
    const size_t group[] = {grid.group, 1, 1};
    const size_t items[] = {fb_divide_up(grid.items[0], grid.group) * grid.group,
                            fb_max_size(grid.items[1], 1), fb_max_size(grid.items[2], 1)};
    fb_cl_check(cl,
                clEnqueueNDRangeKernel(cl->queue, kernel, 3, NULL, items, group, 0, NULL, event),
                "launching a kernel");
}

void fb_cl_read(fb_cl *cl, cl_mem buffer, size_t offset, size_t bytes, void *to)
{
    if (fb_cl_fine(cl) && bytes > 0)
        fb_cl_check(
            cl, clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, offset, bytes, to, 0, NULL, NULL),
            "running the kernels");
}

uint64_t fb_cl_time(fb_cl *cl, cl_event event, cl_profiling_info which)
{
    cl_ulong nanoseconds = 0;
    if (fb_cl_fine(cl))
        fb_cl_check(cl,
                    clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL),
                    "reading its clock");
    return nanoseconds;
}
