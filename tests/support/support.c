#include "support/support.h"

#include "backends/gpu/gpu.h"
#include "core/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fb_error test_error;
fb_context test_context;
fb_metric_id test_metric;

void check_status(fb_status status, fb_status expected, const char *text, const char *file,
                  int line)
{
    if (status == expected && (status == FB_OK || strstr(test_error.message, text)))
        return;
    print_error("expected status %d \"%s\", got %d \"%s\"\n", expected, text, status,
                status == FB_OK ? "" : test_error.message);
    _fail(file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (fabs(value - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
    _fail(file, line);
}

const char *shared_path(const char *format, ...)
{
    static char path[4096];
    const char *root = getenv("FORESTBENCH_SHARED");
    if (!root || !*root) {
        print_message("FORESTBENCH_SHARED is not set\n");
        skip();
        return "";
    }
    char name[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s/%s", root, name);
    return path;
}

void require_gpu(void)
{
    if (fb_gpu_start(&test_context, &test_error) == FB_OK)
        return;
    print_message("%s\n", test_error.message);
    if (getenv("FORESTBENCH_REQUIRE_GPU"))
        fail();
    skip();
}

void *must_alloc(size_t count, size_t size)
{
    void *block = fb_alloc_zero(count, size);
    if (!block)
        abort();
    return block;
}
