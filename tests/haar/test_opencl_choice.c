/* Which OpenCL device is chosen. The three calls that list devices are stand-ins. */
#include "core/memory.h"
#include "haar/methods/opencl_device.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t type, available, doubles, images;
} device_facts;

static device_facts machine[] = {
    {"Switched off", CL_DEVICE_TYPE_GPU, 0, 1, 1},
    {"Processor", CL_DEVICE_TYPE_CPU, 1, 1, 0},
    {"Laptop graphics", CL_DEVICE_TYPE_GPU, 1, 0, 1},
    {"Big card", CL_DEVICE_TYPE_GPU, 1, 1, 1},
};
static cl_uint present;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    (void)room;
    *platforms = NULL;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type, (void)room;
    for (*count = 0; *count < present; ++*count)
        devices[*count] = (cl_device_id)&machine[*count];
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t size, void *value,
                       size_t *written)
{
    const device_facts *facts = (const device_facts *)device;
    const uint64_t number = which == CL_DEVICE_TYPE               ? facts->type
                            : which == CL_DEVICE_DOUBLE_FP_CONFIG ? facts->doubles
                            : which == CL_DEVICE_IMAGE_SUPPORT    ? facts->images
                                                                  : facts->available;
    if (which == CL_DEVICE_NAME)
        snprintf(value, size, "%s", facts->name);
    else
        memcpy(value, &number, sizeof number);
    if (written)
        *written = size;
    return CL_SUCCESS;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void a_usable_device_goes_before_a_gpu(void **state)
{
    (void)state;
    static const struct {
        cl_uint present;
        fb_cl_wish wish;
        const char *answer;
    } cases[] = {
        {3, {"auto", false, false}, "Laptop graphics"},
        {3, {"auto", true, false}, "Processor"},
        {4, {"auto", true, false}, "Big card"},
        {4, {"gpu", true, true}, "Big card"},
        {4, {"cpu", true, false}, "Processor"},
        {4, {"laptop", true, false}, "Laptop graphics has no double precision"},
        {4, {"cpu", false, true}, "Processor has no image memory"},
        {1, {"auto", false, false}, "Switched off is not available"},
        {4, {"other", false, false}, "no OpenCL device matches 'other'"},
    };
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        cl_device_id found;
        present = cases[i].present;
        const fb_status status = fb_cl_find(cases[i].wish, &found, &test_error);
        if (status == FB_OK)
            assert_string_equal(((const device_facts *)found)->name, cases[i].answer);
        else
            check_status(status, FB_UNAVAILABLE, cases[i].answer, __FILE__, __LINE__);
        assert_int_equal(status == FB_OK, i < 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_usable_device_goes_before_a_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
