#include "support/paths.h"

#include "backends/gpu/gpu.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

code_path code_paths[32];
size_t code_path_count;
bool on_gpu;

static void add_paths(const fb_scan_backend *backend, const char *const *names)
{
    const float value = 0;
    for (; *names; names++) {
        const fb_scan_options options = {.kernel = *names};
        fb_trace trace = {0};
        fb_scan *scan;
        const fb_status status =
            fb_scan_open(backend, (fb_matrix){&value, 1, 1}, &options, &scan, &trace, &test_error);
        fb_scan_close(scan);
        printf("kernel %s: %s\n", *names, status == FB_OK ? "tested" : test_error.message);
        if (status != FB_UNAVAILABLE) {
            code_paths[code_path_count] = (code_path){backend, *names, 1 + code_path_count % 3};
            code_path_count++;
        }
    }
}

bool find_code_paths(int argc, char **argv)
{
    on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (!on_gpu) {
        add_paths(&fb_scan_cpu, fb_cpu_kernel_names);
    } else if (fb_gpu_start(&test_error) == FB_OK) {
        add_paths(fb_gpu()->scan, fb_gpu_kernel_names);
    } else {
        printf("%s\n", test_error.message);
        if (getenv("FORESTBENCH_REQUIRE_GPU"))
            exit(EXIT_FAILURE);
    }
    return code_path_count > 0;
}
